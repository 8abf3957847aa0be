"""Making puzzles: block patterns, templates and blackout puzzles."""
