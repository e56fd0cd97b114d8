"""The targets that a change can reach. Start reading at selection.py."""
