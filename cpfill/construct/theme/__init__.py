"""The theme workflow: rank templates for a set of theme words, and fill them."""
