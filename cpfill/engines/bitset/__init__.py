"""The `bitset` engine: bit-parallel backtracking for blackout puzzles with few words.

See docs/internals/bitset-engine.md.
"""

lazy from cpfill.engines.bitset.engine import BitsetEngine

__all__ = ["BitsetEngine"]
