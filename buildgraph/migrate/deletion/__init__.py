"""The `delete` step. `plan` joins the others: what stands in the way, and what goes."""
