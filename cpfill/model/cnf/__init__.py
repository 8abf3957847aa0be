"""The CNF encoding of a Model, shared by the `sat` and `cpsat` engines and the exports."""
