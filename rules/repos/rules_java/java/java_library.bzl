java_library = native.java_library
