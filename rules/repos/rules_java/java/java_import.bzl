java_import = native.java_import
