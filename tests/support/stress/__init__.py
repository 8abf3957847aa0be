"""The stress test: random puzzles on which the engines and workflows must match the oracle."""
