"""Chooses where to edit: candidate places for any value, and one loop that tries them."""
