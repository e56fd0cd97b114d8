"""`java_binary` is a macro, which until Bazel 8 has a second rule that makes the deploy jar."""

load(":java.bzl", _java_binary = "java_binary")

_SHARED_WITH_DEPLOY_JAR = ["compatible_with", "restricted_to", "target_compatible_with", "testonly", "visibility"]

def _deploy_jar_outputs(binary):
    return {"deployjar": binary.name + "_deploy.jar", "unstripped": binary.name + "_deploy.jar.unstripped"}

deploy_jars = rule(attrs = {"binary": attr.label()}, outputs = _deploy_jar_outputs)

deploy_jars_nonexec = rule(attrs = {"binary": attr.label()}, outputs = _deploy_jar_outputs)

def java_binary(name, **kwargs):
    _java_binary(name = name, **kwargs)
    tags = list(kwargs.get("tags") or [])
    if "deploy_jar_rule" in VARIANTS and "nodeployjar" not in tags:
        deploy = deploy_jars if kwargs.get("create_executable", True) else deploy_jars_nonexec
        deploy(
            name = name + "_deployjars_internal_rule",
            binary = name,
            tags = tags if "manual" in tags else tags + ["manual"],
            **{key: kwargs[key] for key in _SHARED_WITH_DEPLOY_JAR if key in kwargs}
        )
