java_runtime = native.java_runtime
