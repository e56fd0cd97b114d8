"""Go's names for systems and processors, with the constraint that each stands for."""

def _constraints(known, others):
    return known | {name: "//go/toolchain:" + name for name in others.split(" ")}

SYSTEMS = _constraints(
    {"darwin": "@platforms//os:osx"} | {
        name: "@platforms//os:" + name
        for name in ["android", "freebsd", "ios", "linux", "netbsd", "openbsd", "osx", "qnx", "windows"]
    },
    "aix dragonfly illumos js nacl plan9 solaris wasip1",
)

PROCESSORS = _constraints(
    {
        "386": "@platforms//cpu:x86_32",
        "amd64": "@platforms//cpu:x86_64",
        "arm": "@platforms//cpu:armv7",
        "arm64": "@platforms//cpu:aarch64",
        "ppc64": "@platforms//cpu:ppc",
        "ppc64le": "@platforms//cpu:ppc64le",
        "riscv64": "@platforms//cpu:riscv64",
        "s390x": "@platforms//cpu:s390x",
    },
    "amd64p32 loong64 mips mips64 mips64le mipsle wasm",
)
