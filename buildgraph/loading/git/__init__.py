"""Git's view of a workspace. Nothing else in buildgraph runs git on one."""
