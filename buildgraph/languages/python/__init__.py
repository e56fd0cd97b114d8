"""Python: its imports, the names that they bind, and edits of both."""
