"""The tunable thresholds of a Search."""

from dataclasses import dataclass

FIRST_BOARD_TIMEOUT = 60  # seconds; the default for searches that may never end


@dataclass(frozen=True)
class SearchSettings:
    first_board_timeout: float = FIRST_BOARD_TIMEOUT
    # Up to this many boards, listing one at a time beats building tables and importing NumPy.
    max_short_listing: int = 2000

    def is_short_listing(self, limit: int | None) -> bool:
        return limit is not None and limit <= self.max_short_listing


DEFAULT_SEARCH_SETTINGS = SearchSettings()
