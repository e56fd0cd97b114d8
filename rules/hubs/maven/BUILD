load("//:targets.bzl", "locked_artifacts")

package(default_visibility = ["//visibility:public"])

locked_artifacts()
