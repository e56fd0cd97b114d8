"""Protocol buffers."""
