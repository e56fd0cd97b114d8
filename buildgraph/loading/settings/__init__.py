"""buildgraph.toml, and the reading of TOML files that users write."""
