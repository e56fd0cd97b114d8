load("//ts/private:outputs.bzl", "outputs")
load("//ts/private:rules.bzl", "typecheck", "write_tsconfig_rule", _ts_config = "ts_config", _ts_project = "ts_project")

ts_config = _ts_config
ts_project_rule = _ts_project
TsConfigInfo = provider()

_COMPILER_OPTIONS = {
    "allowJs": "allow_js",
    "declaration": "declaration",
    "declarationDir": "declaration_dir",
    "declarationMap": "declaration_map",
    "emitDeclarationOnly": "emit_declaration_only",
    "noEmit": "no_emit",
    "outDir": "out_dir",
    "resolveJsonModule": "resolve_json_module",
    "rootDir": "root_dir",
    "sourceMap": "source_map",
}

def _all_sources(options):
    suffixes = ["ts", "tsx"] + (["js", "jsx"] if options.get("allow_js") else [])
    suffixes += ["json"] if options.get("resolve_json_module") else []
    settings = ["**/package.json", "**/package-lock.json", "**/tsconfig*.json"]
    return native.glob(["**/*." + suffix for suffix in suffixes], exclude = settings, allow_empty = True)

def _transpile(transpiler, name, srcs, shared):
    """A transpiler is a rule, a macro, or a partial of skylib."""
    if type(transpiler) == "struct":
        transpiler.function(*transpiler.args, **(transpiler.kwargs | shared | {"name": name, "srcs": srcs}))
    else:
        transpiler(name = name, srcs = srcs, **shared)
    return name

def ts_project(name, tsconfig = None, srcs = None, extends = None, transpiler = None, declaration_transpiler = None, **kwargs):
    """The project, with its tsconfig, its transpilers, its types and the tests that check them."""
    shared = {"tags": kwargs.get("tags") or [], "testonly": kwargs.get("testonly"), "visibility": kwargs.get("visibility")}
    given = tsconfig.get("compilerOptions", {}) if type(tsconfig) == "dict" else {}
    options = kwargs | {_COMPILER_OPTIONS[key]: value for key, value in given.items() if key in _COMPILER_OPTIONS}
    srcs = _all_sources(options) if srcs == None else srcs
    if type(tsconfig) == "dict":
        content, tsconfig = str(tsconfig), "tsconfig_%s.json" % name
        write_tsconfig_rule(name = "_gen_tsconfig_" + name, out = tsconfig, content = content, extends = extends, files = srcs, **shared)
    elif tsconfig == None:
        tsconfig = "tsconfig.json"
    if extends != None:
        ts_config(name = "_tsconfig_" + name, src = tsconfig, deps = [extends], **shared)
        tsconfig = "_tsconfig_" + name

    emits = not options.get("no_emit")
    emits_js = emits and not options.get("emit_declaration_only")
    emits_types = emits and (options.get("declaration") or options.get("emit_declaration_only"))
    if emits_js and transpiler != None and transpiler != "tsc":
        options["pretranspiled_js"] = _transpile(transpiler, name + "_transpile", srcs, shared)
        emits_js = False
    if emits_types and declaration_transpiler != None:
        options["pretranspiled_dts"] = _transpile(declaration_transpiler, name + "_declarations", srcs, shared)
        native.alias(name = name + "_types", actual = name + "_declarations", **shared)
        emits_types = False
    elif emits:
        native.filegroup(name = name + "_types", srcs = [name], output_group = "types", **shared)
    if not (emits_js and emits_types) or options.get("isolated_typecheck"):
        typecheck(name, "typecheck", shared)
        typecheck(name, "transitive_typecheck", shared | {"tags": ["manual"] + shared["tags"]})
    if (emits_js or emits_types) and (options.get("composite") or options.get("incremental")):
        options["buildinfo_out"] = options.get("ts_build_info_file") or name + ".tsbuildinfo"
    _ts_project(
        name = name,
        srcs = srcs,
        declaration_transpile = declaration_transpiler != None,
        transpile = -1 if transpiler == None else 1 if transpiler == "tsc" else 0,
        tsconfig = tsconfig,
        **(options | outputs(srcs, options, emits_js, emits_types))
    )
