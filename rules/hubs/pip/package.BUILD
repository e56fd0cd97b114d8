load("//:targets.bzl", "locked_package")

package(default_visibility = ["//visibility:public"])

locked_package()
