"""Run a search on a `concurrent.futures` executor: local processes or a Dask cluster.

A running future cannot be cancelled, so every task is short. A search stops by submitting no
more tasks, and a task that is lost with its worker is resubmitted.
"""
