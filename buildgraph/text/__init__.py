"""Offsets, lines and edits of a text in any language."""
