load("@bazel_skylib//rules:native_binary.bzl", "native_binary")
load(":defs.bzl", "py_binary")
load("//python/private:py_wheel.bzl", _py_wheel = "py_wheel")

py_package = rule(attrs = {"deps": attr.label_list(), "packages": attr.string_list()})
py_wheel_dist = rule(attrs = {"out": attr.string(), "wheel": attr.label()})
py_wheel_rule = _py_wheel
PyWheelInfo = provider()

def py_wheel(name, twine = None, twine_binary = Label("//tools/publish:twine"), publish_args = [], dist_folder = None, **kwargs):
    """The wheel, a folder that holds it, and a program that uploads it."""
    _py_wheel(name = name, **kwargs)
    shared = {key: kwargs[key] for key in ["compatible_with", "restricted_to", "target_compatible_with", "testonly"] if key in kwargs}
    shared["tags"] = depset((kwargs.get("tags") or []) + ["manual"]).to_list()
    py_wheel_dist(name = name + ".dist", out = dist_folder or name + "_dist", wheel = name, **shared)
    shared |= {
        "args": ["upload"] + publish_args + ["$(rootpath :%s.dist)/*" % name],
        "data": [name + ".dist"],
        "name": name + ".publish",
        "visibility": kwargs.get("visibility"),
    }
    if twine:
        py_binary(deps = [twine], main_module = "twine", **shared)
    elif twine_binary:
        native_binary(src = twine_binary, **shared)
