"""Moving and renaming targets, files, trees of packages and repositories.

`requests` turns a step's keys into pairs of names, and `trees` and `targets` work out all that must
move with them: a `Moves`, which is a function from old names to new ones. `pipeline` edits the
workspace in memory, in stages, each of which sees the result of the one before:

1. labels, declarations and flags are respelt where they stand, and the files move;
2. the calls of targets that change their package are carried there;
3. globs are checked, and visibility is widened where a dependency would otherwise be forbidden;
4. includes and imports are respelt, by the search paths that the rules now have.

The stages are handed over as one proposal, which is proved like any other. `allowances` tells the
proof what else may differ, and `mentions` lists what is left to the user.
"""
