PYTHON ?= python3
PORT ?= 8000
ON_POSTGRES ?= database
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
NPM_FOLDERS := tests/agentsite/protocols/agui tests/support/oidc_provider
# One more process than there are cores, since many tests wait for a lease or a model.
PYTEST := $(BIN)/python -m pytest --numprocesses=$$(($$(getconf _NPROCESSORS_ONLN) + 1)) --maxprocesses=8 --dist=worksteal

.PHONY: run test test-all test-real bench chaos lint constraints npm-packages

run: .venv/installed
	@exec $(BIN)/agentsite serve --port $(PORT)

test: .venv/installed-dev
	$(PYTEST) --database=sqlite -m "not slow"

# The whole suite, and on PostgreSQL again each test that the choice of database reaches.
test-all: test npm-packages
	$(PYTEST) --database=sqlite -m slow
	$(PYTEST) --database=postgres -m "$(ON_POSTGRES)"

# A real model calls a tool through Ollama, llama.cpp and the local provider. docs/local-models.md says what it needs.
test-real: .venv/installed-dev
	$(BIN)/python -m pytest tests/real -m real_model

# For a part of it: .venv/bin/python -m benchmarks --help
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks peers $(OPTIONS)
	$(BIN)/python -m benchmarks growth $(OPTIONS)
	$(BIN)/python -m benchmarks neighbours $(OPTIONS)
	$(BIN)/python -m benchmarks repository $(OPTIONS)
	$(BIN)/python -m benchmarks evaluation $(OPTIONS)

# For another size or seed: make chaos OPTIONS="--runs 200 --faults 20 --seed 7"
chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos $(OPTIONS)

# Loading the settings writes a secret key, so the checks get a home of their own.
lint: export AGENTSITE_HOME := $(CURDIR)/.venv/lint-home
lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/agentsite makemigrations --check --dry-run

# Pins what pyproject.toml names, for every supported Python. UPGRADE=1 also moves the existing pins.
constraints: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 $(if $(UPGRADE),--upgrade) \
		--quiet --no-annotate --custom-compile-command "make constraints" --output-file constraints.txt

# The AG-UI client and the OpenID Connect provider that some tests drive. Without npm, those tests are skipped.
npm-packages: $(if $(shell command -v npm),$(NPM_FOLDERS:=/node_modules/.package-lock.json))

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --silent --ignore-scripts --no-audit --no-fund

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Agentsite into .venv. The first time takes a minute or two."
	$(INSTALL) --editable .
	$(INSTALL) --only-binary :all: --editable ".[local]" \
		|| echo "Going on without local models: their packages could not be installed on this machine."
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable ".[bedrock,dev,otel,postgres]"
	@touch $@
