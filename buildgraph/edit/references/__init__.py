"""Makes the references that are no label attributes follow a renaming."""
