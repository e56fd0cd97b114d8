def _quote(s):
    return "'%s'" % "'\\''".join(s.split("'"))

shell = struct(
    array_literal = lambda iterable: "(%s)" % " ".join([_quote(str(item)) for item in iterable]),
    quote = _quote,
)
