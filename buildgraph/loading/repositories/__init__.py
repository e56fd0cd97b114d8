"""Which repositories a workspace has, what each calls the others, and where they are on disk."""
