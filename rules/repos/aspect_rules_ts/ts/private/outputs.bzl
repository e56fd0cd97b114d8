"""The files that tsc makes, which are targets that others can name."""

def _folder(written):
    return "" if written in [None, ".", "./"] else written.removeprefix("./") + "/"

def _placed(path, folder, root):
    return path if folder and path.startswith(folder) else folder + path.removeprefix(root)

def outputs(srcs, options, emits_js, emits_types):
    """The values of the rule's four lists of outputs."""
    root, scripts = _folder(options.get("root_dir")), _folder(options.get("out_dir"))
    types = _folder(options.get("declaration_dir")) or scripts
    suffixes = ["ts", "tsx", "mts", "cts"] + (["js", "jsx", "mjs", "cjs"] if options.get("allow_js") else [])
    found = {"js_outs": [], "map_outs": [], "typing_maps_outs": [], "typings_outs": []}
    for src in [] if type(srcs) == "select" else srcs:
        if type(src) == "Label" or src.endswith((".d.ts", ".d.mts", ".d.cts")):
            continue
        stem, suffix = (src.split(":")[-1].rsplit(".", 1) + [""])[:2]
        made = {}
        if suffix == "json" and emits_js and options.get("resolve_json_module"):
            made["js_outs"] = _placed(stem, scripts, root) + ".json"
        elif stem and suffix in suffixes:
            system = suffix[0] if suffix[0] in "mc" else ""
            script = "%s.%sjs" % (_placed(stem, scripts, root), system)
            script += "x" if suffix.endswith("x") and options.get("preserve_jsx") else ""
            declaration = "%s.d.%sts" % (_placed(stem, types, root), system)
            made = {
                "js_outs": emits_js and script,
                "map_outs": emits_js and options.get("source_map") and script + ".map",
                "typing_maps_outs": emits_types and options.get("declaration_map") and declaration + ".map",
                "typings_outs": emits_types and (options.get("declaration") or options.get("composite")) and declaration,
            }
        for attribute, path in made.items():
            if path and path != src:
                found[attribute].append(path)
    return found
