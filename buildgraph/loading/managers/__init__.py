"""Package managers: the lock files of pip, Maven, pnpm and Go, and the repositories they fill."""
