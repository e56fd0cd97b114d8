def _add(*dictionaries, **kwargs):
    merged = {}
    for dictionary in dictionaries + (kwargs,):
        merged.update(dictionary)
    return merged

dicts = struct(
    add = _add,
    omit = lambda dictionary, keys: {key: value for key, value in dictionary.items() if key not in keys},
    pick = lambda dictionary, keys: {key: dictionary[key] for key in keys if key in dictionary},
)
