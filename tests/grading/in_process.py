"""Run a program's source in this process, because hundreds of subprocesses would be slow."""

import io
import traceback
from functools import cache, partial
from pathlib import Path

from cpfill.grading.runner import ResourceLimit, RunResult


def iter_runs_in_process(source, program, requests, context):
    """Replace `iter_runs`. An empty endless loop in `source` becomes an immediate timeout."""
    for request in requests:
        yield run_source(source, request)


@cache
def load_source(source):
    namespace = {"__name__": "student"}
    exec(source.replace("while not boards: pass", "if not boards: raise TimeoutError"), namespace)
    return namespace


@cache  # many tests grade the same source on the same cases
def run_source(source, request):
    namespace, files = load_source(source), request.case.input_files
    output, errors, exit_code, exceeded = io.StringIO(), "", 0, None
    namespace.update(open=lambda name: io.StringIO(files[name].decode()))
    namespace.update(print=partial(print, file=output), timeout=request.timeout)
    try:
        namespace["main"](*request.case.list_arguments(Path(), request.mode))
    except TimeoutError:
        exit_code, exceeded = -9, ResourceLimit.TIME
    except Exception:
        exit_code, errors = 1, traceback.format_exc()
    return RunResult(request, output.getvalue().encode(), errors, exit_code, 0.01, exceeded)
