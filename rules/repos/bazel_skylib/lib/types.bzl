def _is(name):
    return lambda v: type(v) == name

types = struct(
    is_bool = _is("bool"),
    is_depset = _is("depset"),
    is_dict = _is("dict"),
    is_function = _is("function"),
    is_int = _is("int"),
    is_list = _is("list"),
    is_none = _is("NoneType"),
    is_set = lambda v: type(v) == "struct" and type(getattr(v, "_values", None)) == "dict",
    is_string = _is("string"),
    is_tuple = _is("tuple"),
)
