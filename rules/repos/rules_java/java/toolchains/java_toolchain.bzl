java_toolchain = native.java_toolchain
