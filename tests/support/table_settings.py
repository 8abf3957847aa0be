"""Non-default settings for table searches that the public API constructs."""

from cpfill.engines.table import TableEngine
from cpfill.engines.table.minimal_change import MinimalChangeSearch
from support.constructors import pass_to_constructor


def use_table_settings(monkeypatch, settings):
    """Pass `settings` to every table search that is constructed from now on."""
    for search_class in (TableEngine, MinimalChangeSearch):
        pass_to_constructor(monkeypatch, search_class, settings=settings)
