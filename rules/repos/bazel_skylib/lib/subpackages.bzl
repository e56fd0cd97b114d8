def _all(exclude = [], allow_empty = False, fully_qualified = True):
    found = native.subpackages(include = ["**"], exclude = exclude, allow_empty = allow_empty)
    prefix = "//" + (native.package_name() + "/").lstrip("/") if fully_qualified else ""
    return [prefix + path for path in found]

subpackages = struct(
    all = _all,
    exists = lambda relative_path: relative_path in native.subpackages(include = [relative_path], allow_empty = True),
    supported = lambda: True,
)
