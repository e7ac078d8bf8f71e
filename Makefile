PYTHON ?= python3
FUZZ_SECONDS ?= 120
BIN := .venv/bin
IN_PARALLEL := -n auto --dist worksteal

VSCODE := editor-clients/vscode

WINDOWS_TESTS := tests/windows tests/core tests/server tests/cli tests/robustness/test_children.py \
	tests/agents/test_hook.py tests/agents/test_install.py tests/agents/test_mcp.py
WINDOWS_SMOKE_TESTS := tests/windows tests/server/test_story.py tests/cli/test_commands.py
STRESS_TESTS := tests/core tests/robustness tests/confinement/test_properties.py tests/runs/test_apply.py

.PHONY: test test-windows smoke-windows tour lint lint-lua schema vsix bench stress

test: .venv/installed
	$(BIN)/pytest $(IN_PARALLEL) $(ARGS)

test-windows: .venv/installed
	.ci/install-windows
	.ci/wine .tools/windows/venv/Scripts/python.exe -m pytest $(IN_PARALLEL) -q -p no:cacheprovider $(or $(ARGS),$(WINDOWS_TESTS))

smoke-windows:
	$(MAKE) test-windows ARGS="$(WINDOWS_SMOKE_TESTS)"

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

lint-lua:
	luacheck --quiet --std luajit --globals vim --max-line-length 120 -- editor-clients/neovim

schema: .venv/installed
	$(BIN)/python schemas/generate.py

# An extension's version has no "dev" part, so 0.1.1.dev7+g1a2b becomes 0.1.1-dev7.
vsix: .venv/installed $(VSCODE)/node_modules
	version=$$($(BIN)/agent-modes --version | sed 's/.* //; s/+.*//; s/\.dev/-dev/') && \
	cd $(VSCODE) && npm run --silent lint && npm run --silent package -- "$$version"

$(VSCODE)/node_modules: $(VSCODE)/package.json
	cd $(VSCODE) && npm install --no-audit --no-fund
	touch $@

bench: .venv/installed
	[ -d .tools/peer ] || npm install --prefix .tools/peer --no-audit --no-fund --no-package-lock yaml-language-server@1.25
	$(BIN)/python -m tests.benchmarks $(ARGS)

stress: SEED := $(shell $(PYTHON) -c 'import random; print(random.randrange(1, 2**31))')
stress: .venv/installed
	@echo "To repeat this run: make stress SEED=$(SEED)"
	$(BIN)/pip install --quiet 'atheris>=3,<4'
	for target in positions edits commands powershell payloads; do \
		$(BIN)/python -m tests.robustness.fuzz $$target $(FUZZ_SECONDS) $(SEED) || exit 1; \
	done
	$(BIN)/pytest $(IN_PARALLEL) --hypothesis-profile=stress --hypothesis-seed=$(SEED) $(or $(ARGS),$(STRESS_TESTS))
