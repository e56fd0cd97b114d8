cc_static_library = native.cc_static_library
