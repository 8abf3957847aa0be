"""The public API, which the package exports lazily."""
