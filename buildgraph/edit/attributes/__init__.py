"""Changing the attributes of chosen targets, through variables, `select()` and macros."""
