"""Building and testing a small workspace with Ninja."""
