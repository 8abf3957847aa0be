"""Word list readers and the built-in English list."""
