load("//go/private:platforms.bzl", "PROCESSORS", "SYSTEMS")

package(default_visibility = ["//visibility:public"])

[
    alias(
        name = name,
        actual = constraint,
    ) if constraint.startswith("@") else constraint_value(
        name = name,
        constraint_setting = "@platforms//os" if name in SYSTEMS else "@platforms//cpu",
    )
    for name, constraint in (SYSTEMS | PROCESSORS).items()
]

[platform(
    name = system + "_" + processor + suffix,
    constraint_values = [
        SYSTEMS[system],
        PROCESSORS[processor],
    ],
) for system in SYSTEMS for processor in PROCESSORS for suffix in [
    "",
    "_cgo",
]]
