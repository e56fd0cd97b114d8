# The hooks ask git what the commit changes, so they run once and see deleted files too.
# `files` only lets them tell `pre-commit run --all-files` from a commit.
- id: buildgraph-check
  name: buildgraph check
  description: Stop broken labels, cycles and forbidden dependencies in a Bazel workspace.
  entry: buildgraph check --pre-commit
  language: python
  files: (^|/)(MODULE\.bazel|REPO\.bazel|WORKSPACE(\.bazel)?)$
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: buildgraph-fix
  name: buildgraph check --fix
  description: The same, and make the fixes that are certain.
  entry: buildgraph check --pre-commit --fix
  language: python
  files: (^|/)(MODULE\.bazel|REPO\.bazel|WORKSPACE(\.bazel)?)$
  always_run: true
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
