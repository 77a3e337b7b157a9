# Needs CPython 3.11 to 3.14, on Linux (glibc 2.28+, x86-64 or ARM64) or macOS 14+ on Apple silicon.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses=auto --dist=loadfile

.PHONY: demo test test-slow test-all test-postgres lint pins translations

demo: .venv/.server
	$(BIN)/memoryadmin serve --demo $(ARGS)

test: .venv/.development
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.development
	$(PYTEST) -m slow $(ARGS)

test-all: test test-slow

# What depends on the database, again on the server that TEST_DATABASE_URL names.
test-postgres: .venv/.development
	@test -n "$(TEST_DATABASE_URL)" || { echo "Set TEST_DATABASE_URL."; exit 2; }
	$(PYTEST) -m "not (browser or install)" \
		$(addprefix --ignore=tests/,demo docs probe sentences training) $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cd client && ../$(BIN)/mypy memoryadmin_client memoryadmin_hook
	$(BIN)/lint-imports

# Put new strings in the portal's catalogues, compile them, and list what is left to translate.
translations: .venv/.development
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python -m tests.translations.catalogues

# Pin the newest versions that pyproject.toml allows.
pins: .venv/.development
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --upgrade --no-header \
		--no-annotate --extra test --extra lint --extra langgraph --extra openai-agents \
		pyproject.toml client/pyproject.toml -o constraints.txt

.venv/.server: pyproject.toml constraints.txt
	@$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

.venv/.development: .venv/.server client/pyproject.toml
	$(INSTALL) --editable '.[test,lint]' --editable './client[langgraph,openai-agents]'
	@touch $@
