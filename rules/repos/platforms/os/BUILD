package(default_visibility = ["//visibility:public"])

SYSTEMS = """
    aix android chromiumos emscripten freebsd fuchsia haiku ios linux netbsd nixos none openbsd osx
    qnx tvos uefi visionos vxworks wasi watchos windows
"""

constraint_setting(name = "os")

[constraint_value(
    name = name,
    constraint_setting = ":os",
) for name in SYSTEMS.replace("\n", " ").split(" ") if name]

alias(
    name = "macos",
    actual = ":osx",
)
