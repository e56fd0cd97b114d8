"""Where a value is written, and edits to Starlark."""
