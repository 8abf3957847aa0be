"""The check workflow: report a crossword's errors, warnings and statistics."""
