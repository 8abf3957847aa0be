"""Check other programs: test them on generated cases, or verify an output of theirs."""
