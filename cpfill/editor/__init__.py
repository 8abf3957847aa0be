"""The grid editor: a local HTTP server, and its browser client in `page/`.

Neither contains crossword logic. The client sends edits and renders views; the server maps each
edit to a library call. docs/internals/editor.md describes the modules.
"""
