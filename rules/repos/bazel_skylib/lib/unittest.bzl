"""Declaring tests of Starlark code. Their assertions run in analysis."""

load(":partial.bzl", "partial")

def _make_unit_test(impl, attrs = {}, **_kwargs):
    return rule(attrs = attrs, test = True)

def _make_analysis_test(impl, expect_failure = False, attrs = {}, **_kwargs):
    return rule(attrs = attrs | {"target_under_test": attr.label(mandatory = True)}, test = True)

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
