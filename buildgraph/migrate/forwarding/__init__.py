"""Forwarders: what a move leaves under old labels and paths, for the users that follow later."""
