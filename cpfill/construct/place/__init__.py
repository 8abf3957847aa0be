"""The place workflow: grid sizing, distinct layouts, partial layouts and worksheets."""
