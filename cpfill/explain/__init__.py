"""Infeasibility explanation: why a puzzle has no solution, in terms of its inputs."""
