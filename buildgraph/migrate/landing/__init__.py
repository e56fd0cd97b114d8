"""Cuts a proved change into parts that can be reviewed and merged one by one."""
