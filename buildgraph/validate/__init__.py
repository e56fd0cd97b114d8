"""What makes a workspace faulty."""
