"""From WORKSPACE to MODULE.bazel. Start reading at conversion.py."""
