"""Edits to Starlark, C and C++ text, and the transaction that proves and writes them."""
