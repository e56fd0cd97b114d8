def _call(partial, *args, **kwargs):
    return partial.function(*(partial.args + args), **(partial.kwargs | kwargs))

def _is_instance(v):
    return type(v) == "struct" and all([hasattr(v, field) for field in ["function", "args", "kwargs"]])

partial = struct(
    call = _call,
    is_instance = _is_instance,
    make = lambda func, *args, **kwargs: struct(function = func, args = args, kwargs = kwargs),
)
