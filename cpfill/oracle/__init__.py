"""The reference backtracker and the verifiers. They read puzzles directly, never the Model."""
