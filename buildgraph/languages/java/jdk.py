"""The standard library."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

is_standard = re.compile(
    r"""(?:java|jdk|sun|org\.(?:w3c\.dom|xml\.sax|ietf\.jgss)
    |com\.sun\.(?:jdi|management|net\.httpserver|nio|security|source|tools)
    |javax\.(?:accessibility|annotation\.processing|crypto|imageio|lang\.model|management|naming|net
        |print|rmi\.ssl|script|security\.(?:auth|cert|sasl)|smartcardio|sound|sql|swing|tools
        |transaction\.xa|xml\.(?!bind|soap|ws)\w+))(?:\.|$)""",
    re.VERBOSE,
).match


@cache
def packages() -> dict[str, frozenset[str]]:
    """The classes of some of its packages, `java.lang` among them."""
    text = Path(__file__).with_name("jdk.txt").read_text("utf-8")
    blocks = (block.split() for block in re.split(r"\n(?=java)", text)[1:])
    return {package: frozenset(names) for package, *names in blocks}
