java_test = native.java_test
