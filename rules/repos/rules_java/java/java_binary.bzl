java_binary = native.java_binary
