_empty_test = rule(attrs = {"data": attr.label_list()}, test = True)

_PASSED_ON = ["compatible_with", "exec_compatible_with", "restricted_to", "target_compatible_with"]

def build_test(name, targets, size = "small", **kwargs):
    """A test that depends on the targets through genrules, about a hundred at most."""
    if not targets:
        fail("targets must be non-empty")
    distinct = {target: None for target in targets}.keys()
    step = len(distinct) // 100 or 1
    tags = kwargs.get("tags", [])
    helpers = []
    for start in range(0, len(distinct), step):
        helper = "%s_%d__deps" % (name, len(helpers))
        helpers.append(helper)
        native.genrule(
            name = helper,
            srcs = distinct[start:start + step],
            outs = [helper + ".out"],
            cmd = "touch $@",
            tags = tags if "manual" in tags else tags + ["manual"],
            testonly = True,
            visibility = ["//visibility:private"],
            **{key: kwargs[key] for key in _PASSED_ON if key in kwargs}
        )
    _empty_test(name = name, data = helpers, size = size, **kwargs)
