"""Running tests, and reporting on them."""
