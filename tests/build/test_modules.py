def test_a_module_is_laid_out_under_its_canonical_name(cli):
    files = {
        ".bazelversion": "9.0.0",
        "MODULE.bazel": 'bazel_dep(name = "kit", repo_name = "box")\n'
        'local_path_override(module_name = "kit", path = "kit")',
        "kit/MODULE.bazel": 'module(name = "kit")',
        "kit/BUILD": 'exports_files(["in.txt"])',
        "kit/in.txt": "",
        "root.bzl": 'ROOT = Label("@box").workspace_root',
        "BUILD": """
load(":root.bzl", "ROOT")
genrule(name = "g", srcs = ["@box//:in.txt"], outs = ["o"], cmd = "cp %s/in.txt $@" % ROOT)
""",
    }
    code, _, err = cli("build //:g", files)
    assert code == 0, err
