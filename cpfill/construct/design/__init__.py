"""The design workflow: generate a pattern around theme words, and fill it.

See docs/internals/design.md.
"""
