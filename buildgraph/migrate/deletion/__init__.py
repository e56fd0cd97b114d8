"""The `delete` step: `users` finds what stands in its way, and `plan` writes its edits."""
