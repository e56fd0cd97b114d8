"""Questions about loaded targets: visibility, cycles, differences and configurations."""
