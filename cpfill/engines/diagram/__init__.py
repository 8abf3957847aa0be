"""The `diagram` engine: frontier-based ZDD construction for blackout puzzles.

It gives exact counts, bulk enumeration and uniform samples. See
docs/internals/diagram-engine.md.
"""

lazy from cpfill.engines.diagram.engine import DiagramEngine

__all__ = ["DiagramEngine"]
