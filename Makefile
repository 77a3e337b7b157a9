PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint pins

demo: .venv/.server
	$(BIN)/memoryadmin serve --demo $(ARGS)

test: .venv/.development
	$(BIN)/pytest --numprocesses=auto --dist=loadfile $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cd client && ../$(BIN)/mypy memoryadmin_client
	$(BIN)/lint-imports

# Pin the newest versions that pyproject.toml allows.
pins: .venv/.development
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --upgrade --no-header \
		--no-annotate --all-extras pyproject.toml client/pyproject.toml -o constraints.txt

.venv/.server: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

.venv/.development: .venv/.server client/pyproject.toml
	$(INSTALL) --editable '.[test,lint]' --editable './client[langgraph,openai-agents]'
	@touch $@
