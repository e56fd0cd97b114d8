"""Declaring tests of Starlark code. Their assertions run in analysis."""

load(":partial.bzl", "partial")

def _make_unit_test(impl, attrs = {}, **kwargs):
    return rule(impl, attrs = attrs, test = True, **kwargs)

def _make_analysis_test(impl, expect_failure = False, attrs = {}, config_settings = {}, extra_target_under_test_aspects = [], **kwargs):
    settings = config_settings | ({"//command_line_option:allow_analysis_failures": "True"} if expect_failure else {})
    tested = attr.label(
        aspects = extra_target_under_test_aspects,
        cfg = analysis_test_transition(settings = settings) if settings else "target",
        mandatory = True,
    )
    return rule(impl, attrs = attrs | {"target_under_test": tested}, test = True, **kwargs)

def _suite(name, *test_rules):
    names = ["%s_test_%d" % (name, index) for index in range(len(test_rules))]
    for test_name, test in zip(names, test_rules):
        if partial.is_instance(test):
            partial.call(test, name = test_name)
        else:
            test(name = test_name)
    native.test_suite(name = name, tests = names)

unittest = struct(make = _make_unit_test, suite = _suite)

analysistest = struct(make = _make_analysis_test)

asserts = for_analysis("asserts")
