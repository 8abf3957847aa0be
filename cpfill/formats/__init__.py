"""Readers and writers for crossword files, word lists and solver output."""
