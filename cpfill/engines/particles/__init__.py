"""Sequential Monte Carlo for blackout puzzles: an unbiased estimate of the number of boards.

See docs/internals/estimator.md.
"""
