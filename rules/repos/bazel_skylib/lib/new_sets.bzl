def _make(elements = None):
    return struct(_values = {element: None for element in elements or []})

def _insert(s, e):
    s._values[e] = None
    return s

def _remove(s, e):
    s._values.pop(e)
    return s

def _intersection(a, b):
    return _make([element for element in a._values if element in b._values])

def _difference(a, b):
    return _make([element for element in a._values if element not in b._values])

def _repr(s):
    return repr(s._values.keys())

sets = struct(
    contains = lambda a, e: e in a._values,
    copy = lambda s: _make(s._values),
    difference = _difference,
    disjoint = lambda a, b: not _intersection(a, b)._values,
    insert = _insert,
    intersection = _intersection,
    is_equal = lambda a, b: a._values == b._values,
    is_subset = lambda a, b: not _difference(a, b)._values,
    length = lambda s: len(s._values),
    make = _make,
    remove = _remove,
    repr = _repr,
    str = _repr,
    to_list = lambda s: s._values.keys(),
    union = lambda *args: _make([element for s in args for element in s._values]),
)
