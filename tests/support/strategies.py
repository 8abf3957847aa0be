"""The stress script's random puzzles, as hypothesis strategies."""

from hypothesis import strategies as st

from cpfill import Place, Theme
from support.random_puzzles import SMALL_FACTORIES

_rngs = st.randoms(use_true_random=True)
blackouts, places, themes, fills = (_rngs.map(factory) for factory in SMALL_FACTORIES.values())
puzzles = st.one_of(blackouts, places, themes, fills)

# Short words over two letters, so that many boards have several sets of placements.
_rows = st.sampled_from(["-----", "--- ---", "A-- -#-", "-- --", "-- -- A-", "--- #B# ---"])
_words = st.lists(st.text("AB", min_size=2, max_size=3), min_size=2, max_size=3)
overlapping_puzzles = st.one_of(
    st.builds(Place, _rows, _words, st.just("free")),
    st.builds(Theme, _rows, _words, st.booleans(), st.booleans()),
)
