load("//pkg:mappings.bzl", _filter_directory = "filter_directory", _pkg_attributes = "pkg_attributes", _pkg_filegroup = "pkg_filegroup", _pkg_files = "pkg_files", _pkg_mkdirs = "pkg_mkdirs", _pkg_mklink = "pkg_mklink", _strip_prefix = "strip_prefix")

filter_directory = _filter_directory
pkg_attributes = _pkg_attributes
pkg_filegroup = _pkg_filegroup
pkg_files = _pkg_files
pkg_mkdirs = _pkg_mkdirs
pkg_mklink = _pkg_mklink
strip_prefix = _strip_prefix
