"""Changing labels at the places where they are written."""
