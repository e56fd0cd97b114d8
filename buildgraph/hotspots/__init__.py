"""Which targets cost most when they change, and what would make them cheaper."""
