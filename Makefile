# Every target sets up what it needs in .venv. `make PYTHON=/path/to/python` chooses the interpreter.

PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$name && break; done)
IN_VENV = PATH="$$PWD/.venv/bin:$$PATH"
INSTALL = .venv/bin/python -m pip install -qq --disable-pip-version-check --no-compile --editable

# Without cached bytecode every command would take seconds to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint format clean

demo: .venv/installed
	@$(IN_VENV) sh scripts/demo.sh

test: .venv/installed-dev
	$(IN_VENV) python -m pytest --quiet --numprocesses auto

# What `make test` leaves out. It needs Bazel on PATH (see .ci/install-bazel) and a package index.
test-slow: .venv/installed-dev
	$(IN_VENV) python -m pytest --quiet --numprocesses auto --dist worksteal --durations 10 -rfEs \
		-m 'bazel or install or slow'

lint: .venv/installed-dev
	$(IN_VENV) ruff check .
	$(IN_VENV) ruff format --check .
	$(IN_VENV) mypy
	$(IN_VENV) lint-imports

format: .venv/installed-dev
	$(IN_VENV) ruff format .
	$(IN_VENV) ruff check --fix .

clean:
	rm -rf .venv .tools dist

.venv/bin/pip:
	@test -n "$(PYTHON)" || { echo "buildgraph needs Python 3.11 or later." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/bin/pip
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/pip
	$(INSTALL) '.[dev]'
	@touch .venv/installed $@
