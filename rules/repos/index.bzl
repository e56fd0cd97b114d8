"""Other names by which workspaces know the repositories that have stand-ins here."""

ALIASES = {
    "bazel_gazelle": "gazelle",
    "com_google_protobuf": "protobuf",
    "io_bazel_rules_go": "rules_go",
}
