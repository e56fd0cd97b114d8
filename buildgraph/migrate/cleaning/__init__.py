"""What nothing uses, and visibility that nothing needs."""
