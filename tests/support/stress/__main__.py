"""Entry point: `PYTHONPATH=tests python -m support.stress`."""

from support.stress.runner import main

main()
