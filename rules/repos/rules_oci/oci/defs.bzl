load("//oci/private:rules.bzl", "as_files", "digest", _image = "oci_image", _index = "oci_image_index", _load = "oci_load", _push = "oci_push")

oci_image_rule = _image
oci_image_index_rule = _index
oci_push_rule = _push
oci_tarball_rule = _load

def oci_image(name, **kwargs):
    inline = ["annotations", "cmd", "entrypoint", "env", "exposed_ports", "labels", "volumes"]
    _image(name = name, **as_files(name, kwargs, inline))
    digest(name, kwargs)

def oci_image_index(name, **kwargs):
    _index(name = name, **as_files(name, kwargs, ["annotations"]))
    digest(name, kwargs)

def oci_push(name, **kwargs):
    _push(name = name, **as_files(name, kwargs, ["remote_tags"]))

def oci_load(name, **kwargs):
    _load(name = name, **as_files(name, kwargs, ["repo_tags"]))
