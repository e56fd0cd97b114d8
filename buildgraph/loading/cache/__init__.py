"""Loaded packages, kept between commands.

A package is stored with every input that its evaluation read (evaluation/inputs.py) and the state
in which it found each. It is used again only if all of them are in that state still, so nothing
ever has to tell the cache of a change. Comparing the `stat` of a file or folder spares reading it,
unless it was written so shortly before that a second write could have left the `stat` the same.

What is stored is plain data under a checksum, in a folder that only its owner can write. Whatever
is missing, damaged or out of reach is evaluated again, so the cache can be deleted at any time.
"""
