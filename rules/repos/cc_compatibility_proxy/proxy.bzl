"""Where the real rules_cc takes its rules from."""

cc_binary = native.cc_binary
cc_import = native.cc_import
cc_library = native.cc_library
cc_shared_library = native.cc_shared_library
cc_static_library = native.cc_static_library
cc_test = native.cc_test
cc_toolchain = native.cc_toolchain
fdo_prefetch_hints = native.fdo_prefetch_hints
fdo_profile = native.fdo_profile
objc_import = native.objc_import
objc_library = native.objc_library
