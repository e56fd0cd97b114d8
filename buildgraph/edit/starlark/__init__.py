"""Edits of Starlark text. `editor.Editor` is the way in."""
