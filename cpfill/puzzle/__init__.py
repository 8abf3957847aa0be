"""Immutable data types for puzzles and boards, independent of solvers and file formats."""
