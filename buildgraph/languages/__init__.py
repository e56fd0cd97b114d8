"""Source languages: what their files import, and edits to them."""
