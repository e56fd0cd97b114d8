package(default_visibility = ["//visibility:public"])

PROCESSORS = """
    aarch32 aarch64 all arm64_32 arm64e armv6 armv6-m armv7 armv7-m armv7e-m armv7e-mf armv7k armv8-m
    avr bpfeb bpfel cortex-r52 cortex-r82 hexagon i386 loongarch64 mips32 mips64 ppc ppc32 ppc64le
    riscv32 riscv64 s390x sparc64 wasm32 wasm64 x86_32 x86_64 xtensa
"""

constraint_setting(name = "cpu")

[constraint_value(
    name = name,
    constraint_setting = ":cpu",
) for name in PROCESSORS.replace("\n", " ").split(" ") if name]

alias(
    name = "arm",
    actual = ":aarch32",
)

alias(
    name = "arm64",
    actual = ":aarch64",
)
