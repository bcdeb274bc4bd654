PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: run test test-long lint

run: $(READY)
	$(BIN)/pbem serve $(ARGS)

test: $(READY)
	$(BIN)/pytest -n auto --dist worksteal -m 'not long' $(ARGS)

test-long: $(READY)
	$(BIN)/pytest -n auto --dist worksteal -m long $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 pbem migrations
	$(BIN)/lint-imports

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pbem needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
