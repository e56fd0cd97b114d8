java_plugin = native.java_plugin
