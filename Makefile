# `make demo` and `make test` do their own set-up, given Python 3.11+, Node 20.19+ and make.
PYTHON ?= python3
BIN := .venv/bin
NPM_BIN := web/node_modules/.bin
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

.PHONY: demo test test-slow lint guard test-stores bench format requirements browsers

demo: .venv/ready
	$(BIN)/python build_scripts/demo.py

test: lint guard browsers
	$(NPM_BIN)/vitest run --root web --dir web/tests --testTimeout=60000
	$(PYTEST) -m "not slow"

test-slow: web/node_modules/ready browsers
	$(PYTEST) -m slow

lint: .venv/ready web/node_modules/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(NPM_BIN)/tsc --project web
	$(NPM_BIN)/biome ci --error-on-warnings

guard: .venv/ready
	$(BIN)/portside check --project examples/dashboard
	$(BIN)/portside check --project examples/conversation
	$(BIN)/portside check --project examples/react-notes

test-stores: .venv/ready
	$(BIN)/python build_scripts/stores.py

bench: browsers web/node_modules/ready benchmarks/node_modules/ready
	$(BIN)/python -m benchmarks $(ONLY)

format: .venv/ready web/node_modules/ready
	$(BIN)/ruff check --fix --quiet
	$(BIN)/ruff format
	$(NPM_BIN)/biome check --write

browsers: .venv/ready
	$(BIN)/python build_scripts/browsers.py

# Pins what pyproject.toml asks for. Needs uv.
requirements:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt

.venv/ready: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

%/node_modules/ready: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
	touch $@
