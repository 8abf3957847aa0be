"""The table engine, which fills fixed slots with table constraints: see `engine`."""

from cpfill.engines.table.engine import TableEngine

__all__ = ["TableEngine"]
