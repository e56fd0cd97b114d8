_DEFAULT = "//conditions:default"

def _with_or_dict(input_dict):
    branches = {}
    for keys, value in input_dict.items():
        for key in keys if type(keys) == "tuple" else [keys]:
            if key in branches:
                fail("key %s appears multiple times" % key)
            branches[key] = value
    return branches

def _with_or(input_dict, no_match_error = ""):
    return select(_with_or_dict(input_dict), no_match_error = no_match_error)

def _config_setting_group(name, match_any = [], match_all = [], visibility = None):
    """A chain of aliases, each of which tests one setting and leaves the rest to the next."""
    if bool(match_any) == bool(match_all):
        fail('Either "match_any" or "match_all" must be set, but not both.')
    settings = list(match_any or match_all)
    if len({setting: None for setting in settings}) < len(settings):
        fail("a setting is listed twice")
    if _DEFAULT in settings:
        settings = [setting for setting in match_all if setting != _DEFAULT] or [Label(":always_true")]
    if len(settings) == 1:
        native.alias(name = name, actual = settings[0], visibility = visibility)
        return
    links = [name] + ["%s_%d" % (name, number) for number in range(2, len(settings))] + settings[-1:]
    for setting, link, rest in zip(settings, links, links[1:]):
        native.alias(
            name = link,
            actual = select({
                native.package_relative_label(setting): setting if match_any else rest,
                _DEFAULT: rest if match_any else setting,
            }),
            visibility = visibility if link == name else ["//visibility:private"],
        )

selects = struct(
    config_setting_group = _config_setting_group,
    with_or = _with_or,
    with_or_dict = _with_or_dict,
)
