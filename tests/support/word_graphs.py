"""Force the word graph encoding on small fills."""

from unittest.mock import patch

from cpfill.model.cnf import variables


def force_word_graphs(min_words=1):
    """Return a context in which each fill slot with >= `min_words` words is a graph slot."""
    return patch.multiple(variables, MIN_GRAPH_WORDS=min_words, GRAPH_WORDS_PER_PAIR=0)
