_EXTRA = {"additional_dependencies": attr.label_keyed_string_dict()}

maven_project_jar = rule(attrs = _EXTRA | {"deploy_env": attr.label_list(), "target": attr.label()})
javadoc = rule(attrs = _EXTRA | {name: attr.label_list() for name in ["deps", "doc_deps", "doc_resources"]})
pom_file = rule(attrs = _EXTRA | {"pom_template": attr.label(allow_single_file = True), "target": attr.label()})
maven_publish = rule(
    attrs = {"artifact": attr.label(), "classifier_artifacts": attr.label_keyed_string_dict(), "pom": attr.label()},
    executable = True,
)
maven_bom_fragment = rule(attrs = {name: attr.label() for name in ["artifact", "javadoc_artifact", "pom", "src_artifact"]})

_OF_THE_JAR = ["allowed_duplicate_names", "deploy_env", "manifest_entries"]
_OF_THE_DOCS = ["doc_deps", "doc_excluded_packages", "doc_included_packages", "doc_resources", "doc_url", "javadocopts"]

def _taken(kwargs, names):
    return {name: kwargs.pop(name) for name in names if name in kwargs}

def java_export(name, maven_coordinates, classifier_artifacts = {}, excluded_workspaces = {}, exclusions = {}, tags = [], **kwargs):
    """A library, and the jars, the POM and the program that publish it."""
    shared = {"tags": tags, "testonly": kwargs.get("testonly"), "visibility": kwargs.get("visibility")}
    shared |= _taken(kwargs, ["toolchains"])
    coordinates = {"tags": tags + ["maven_coordinates=" + maven_coordinates]}
    library, project, classified = name + "-lib", name + "-project", {}
    maven_project_jar(
        name = project,
        additional_dependencies = {label: workspace for workspace, label in excluded_workspaces.items() if label},
        excluded_workspaces = excluded_workspaces.keys(),
        target = library,
        **(shared | coordinates | _taken(kwargs, _OF_THE_JAR))
    )
    native.filegroup(name = name + "-maven-artifact", srcs = [project], output_group = "maven_artifact", **shared)
    if "no-sources" not in tags:
        classified["sources"] = name + "-maven-source"
        native.filegroup(name = classified["sources"], srcs = [project], output_group = "maven_source", **shared)
    of_the_docs = _taken(kwargs, _OF_THE_DOCS)
    if "no-javadocs" not in tags:
        classified["javadoc"] = name + "-docs"
        javadoc(name = classified["javadoc"], deps = [project], **(shared | of_the_docs))
    pom_file(
        name = name + "-pom",
        exclusions = {target: str(excluded) for target, excluded in exclusions.items()},
        target = library,
        **(shared | _taken(kwargs, ["pom_template"]))
    )
    maven_publish(
        name = name + ".publish",
        artifact = name + "-maven-artifact",
        classifier_artifacts = {label: kind for kind, label in (classified | (classifier_artifacts or {})).items() if label},
        pom = name + "-pom",
        **(shared | _taken(kwargs, ["publish_maven_metadata"]))
    )
    maven_bom_fragment(
        name = name + ".bom-fragment",
        artifact = library,
        javadoc_artifact = classified.get("javadoc"),
        pom = name + "-pom",
        src_artifact = classified.get("sources"),
        **shared
    )
    native.java_library(name = library, **(kwargs | coordinates))
    native.alias(name = name, actual = project, **shared)
