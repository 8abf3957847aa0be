"""The engine-independent Model that every puzzle compiles to, and its CNF encoding."""
