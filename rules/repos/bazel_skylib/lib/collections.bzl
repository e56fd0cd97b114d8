collections = struct(
    after_each = lambda separator, iterable: [part for item in iterable for part in (item, separator)],
    before_each = lambda separator, iterable: [part for item in iterable for part in (separator, item)],
    uniq = lambda iterable: {item: None for item in iterable}.keys(),
)
