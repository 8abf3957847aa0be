"""The `arrange` engine, which assigns theme words to the slots of a template."""

from cpfill.engines.arrange.engine import ArrangeEngine

__all__ = ["ArrangeEngine"]
