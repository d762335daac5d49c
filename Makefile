# Needs Python 3.11 or later. Everything is installed in .venv; `make PYTHON=python3.12 ...` picks
# the Python that it is made from.
PYTHON ?= python3
BIN := .venv/bin
# Student code cannot write bytecode, so the packages that it imports are compiled beforehand.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable
# Teaching code writes `list` and returns numpy's integers as `int`, without casts.
LENIENT_MYPY := MYPYPATH=autograder $(BIN)/mypy --cache-dir .mypy_cache/lenient --implicit-reexport \
	--allow-any-generics --no-warn-return-any --disable-error-code return-value

.PHONY: demo test test-slow lint templates

demo: .venv/installed
	$(BIN)/classmark demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

test-slow: .venv/installed-dev
	$(BIN)/pytest -n auto -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@# One at a time, because every assignment has modules of the same names.
	@set -e; for name in $(notdir $(wildcard solutions/*)); do printf '%s: ' $$name; \
		$(LENIENT_MYPY) solutions/$$name $$(ls assignments/$$name/*.py | grep -Ev '/(lesson|test_\w*)\.py'); \
	done

templates: .venv/installed
	$(BIN)/python scripts/write_templates.py student_template

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "classmark needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
