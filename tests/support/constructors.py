"""Non-default arguments for objects that the public API constructs."""

from functools import partialmethod


def pass_to_constructor(monkeypatch, target_class, **arguments):
    """Pass `arguments` to every instance of `target_class` that is constructed from now on."""
    monkeypatch.setattr(target_class, "__init__", partialmethod(target_class.__init__, **arguments))
