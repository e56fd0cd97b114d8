load("//private/rules:publishing.bzl", _java_export = "java_export", _javadoc = "javadoc", _pom_file = "pom_file")

DEFAULT_REPOSITORY_NAME = "maven"
java_export = _java_export
javadoc = _javadoc
pom_file = _pom_file

_PLAIN_PACKAGINGS = [
    "aar", "bundle", "dll", "dylib", "eclipse-plugin", "exe", "hk2-jar", "jar", "json", "maven-plugin",
    "orbit", "pom", "scala-jar", "so", "test-jar",
]

def _escaped(text):
    for mark in [".", "-", ":", "$"]:
        text = text.replace(mark, "_")
    return text

def _variant(rest):
    """The packaging and classifier in what follows the artifact's name, in Maven's or Gradle's order."""
    if len(rest) == 3:
        return rest[0], rest[1]
    last, _, packaging = (rest or [""])[-1].partition("@")
    if len(rest) < 2:
        return packaging, ""
    is_gradle = packaging or (rest[0] not in _PLAIN_PACKAGINGS and any([c.isdigit() for c in rest[0].elems()]))
    return (packaging, last) if is_gradle else (rest[0], "")

def artifact(a, repository_name = DEFAULT_REPOSITORY_NAME):
    if type(a) == "string":
        parts = a.split(":")
        packaging, classifier = _variant(parts[2:])
    else:
        parts = [a["group"], a["artifact"]]
        packaging = a.get("packaging", "") if "version" in a else ""
        classifier = a.get("classifier", "") if packaging else ""
    if len(parts) < 2:
        fail("'%s' is no Maven coordinate: expected group:artifact" % a)
    words = parts[:2]
    words += [packaging] if packaging and packaging not in _PLAIN_PACKAGINGS else []
    words += [classifier] if classifier not in ["", "natives", "sources"] else []
    return "@%s//:%s" % (repository_name, _escaped(":".join(words)))

def maven_artifact(a):
    return artifact(a)

def java_plugin_artifact(maven_coords, plugin_class_name, repository_name = DEFAULT_REPOSITORY_NAME):
    return artifact(maven_coords, repository_name) + "__java_plugin__" + _escaped(plugin_class_name)
