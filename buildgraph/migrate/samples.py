"""Files that the steps' examples rely on, and that the manual does not show."""

LIBRARIES = {
    "lib/BUILD": """
        package(default_visibility = ["//visibility:public"])

        [cc_library(name = name) for name in ["gl", "json", "log", "vulkan"]]
        """,
    "config/BUILD": """
        package(default_visibility = ["//visibility:public"])

        config_setting(name = "no_gl", values = {"define": "gl=no"})

        config_setting(name = "no_gl_opt", values = {"define": "gl=no", "compilation_mode": "opt"})

        config_setting(name = "opt", values = {"compilation_mode": "opt"})
        """,
    "tools/BUILD": "",
}
