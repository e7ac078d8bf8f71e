PYTHON ?= python3
BIN := .venv/bin

.PHONY: test tour lint

test: .venv/installed
	$(BIN)/pytest -n auto $(ARGS)

tour: .venv/installed
	@$(BIN)/python editor-clients/python/tour.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
