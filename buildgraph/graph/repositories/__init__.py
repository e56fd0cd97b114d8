"""Which repositories a workspace declares, and what uses each."""
