load("//go/private:platforms.bzl", "PROCESSORS", "SYSTEMS")

package(default_visibility = ["//visibility:public"])

[config_setting(
    name = name,
    constraint_values = [constraint],
) for name, constraint in (SYSTEMS | PROCESSORS).items()]

[config_setting(
    name = system + "_" + processor,
    constraint_values = [
        SYSTEMS[system],
        PROCESSORS[processor],
    ],
) for system in SYSTEMS for processor in PROCESSORS]
