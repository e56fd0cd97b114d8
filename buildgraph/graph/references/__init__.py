"""Everything that names a target or a file, as `Edge`s: in packages, and in other files."""
