"""The make workflow: generate blackout puzzles that have exactly one solution."""
