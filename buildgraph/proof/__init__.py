"""The proof that edits change the graph as intended, and leave no new fault."""
