"""The revise workflow: edit a filled grid, keep its locked entries, and change few others."""
