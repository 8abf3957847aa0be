"""The output workflow: render crosswords and boards, and write them to files."""
