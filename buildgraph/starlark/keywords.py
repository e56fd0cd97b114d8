"""The type of token that each keyword and symbol is, by the names of grammar.lark."""


def _types(**spellings: str) -> dict[str, str]:
    return {word: kind for kind, words in spellings.items() for word in words.split()}


KEYWORDS = _types(
    DEF="def", ELIF="elif", ELSE="else", FLOW="break continue pass", FOR="for", IF="if", IN="in",
    LAMBDA="lambda", LOAD="load", LOGIC="and or", NOT="not", RETURN="return",
    RESERVED="as assert class del except finally from global import is nonlocal raise try while "
    "with yield",
)  # fmt: skip
SYMBOLS = _types(
    LPAR="(", RPAR=")", LSQB="[", RSQB="]", LBRACE="{", RBRACE="}", COMMA=",", COLON=":",
    SEMICOLON=";", DOT=".", EQUALS="=", SIGN="+ -", STAR="*", STARSTAR="**", TILDE="~",
    ARROW="->",
    AUGMENT="+= -= *= /= //= %= &= |= ^= <<= >>=", OPERATOR="/ // % & | ^ << >> < > <= >= == !=",
)  # fmt: skip
