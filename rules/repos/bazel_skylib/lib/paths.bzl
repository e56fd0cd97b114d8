def _basename(p):
    return p.split("/")[-1]

def _dirname(p):
    folder = p[:p.rfind("/") + 1]
    return "/" if folder == "/" else folder.rstrip("/")

def _is_absolute(path):
    return path[:1] == "/" or (path[1:2] == ":" and len(path) > 2)

def _join(path, *others):
    for other in others:
        if _is_absolute(other):
            path = other
        else:
            path += other if path[-1:] in ("", "/") else "/" + other
    return path

def _normalize(path):
    slashes = len(path) - len(path.lstrip("/"))
    root = "//" if slashes == 2 else "/" * min(slashes, 1)
    kept = []
    for segment in path.split("/"):
        if segment == ".." and kept and kept[-1] != "..":
            kept.pop()
        elif segment not in ("", ".") and not (segment == ".." and root):
            kept.append(segment)
    return root + "/".join(kept) or "."

def _is_normalized(str, look_for_same_level_references = True):
    segments = str.split("/")
    return ".." not in segments and not (look_for_same_level_references and "." in segments)

def _starts_with(path_a, path_b):
    return not path_b or (_normalize(path_a) + "/").startswith(_normalize(path_b) + "/")

def _relativize(path, start):
    """As in skylib, a path that equals `start` comes back whole."""
    normal, folder = _normalize(path), _normalize(start)
    is_beneath = folder == "." or (normal + "/").startswith(folder + "/")
    if path.startswith("/") != start.startswith("/") or not is_beneath:
        fail("Path '%s' is not beneath '%s'" % (path, start))
    return normal.removeprefix(folder + "/")

def _split_extension(p):
    name = _basename(p)
    dot = name.rfind(".")
    cut = len(p) - len(name) + dot if dot > 0 else len(p)
    return p[:cut], p[cut:]

paths = struct(
    basename = _basename,
    dirname = _dirname,
    is_absolute = _is_absolute,
    is_normalized = _is_normalized,
    join = _join,
    normalize = _normalize,
    relativize = _relativize,
    replace_extension = lambda p, new_extension: _split_extension(p)[0] + new_extension,
    split_extension = _split_extension,
    starts_with = _starts_with,
)
