"""Edits to C and C++, as functions from the text of a file to edits and notes."""
