# Each target makes the virtual environment that it needs, with the versions in .ci/pins.txt.
PYTHON ?= $(shell command -v python3.11 || echo python3)
SERVE := .venv/serve
TEST := .venv/test
DOCS := .venv/docs
PAGES := .ci/pages
PYTEST := $(TEST)/bin/pytest --dist worksteal
LINTERS := lint-style lint-format lint-types lint-imports lint-page-style lint-page-types \
	lint-client-types

.PHONY: serve test test-long lint $(LINTERS) docs reference bench pins

serve: $(SERVE)/installed
	@exec $(SERVE)/bin/ceelo serve $(ARGS)

test: $(TEST)/installed
	$(PYTEST) -n 2 -m 'not long' $(ARGS)

# These tests often wait for a server or a browser, so three workers fit on two cores.
test-long: $(TEST)/installed $(PAGES)/node_modules/installed
	$(PYTEST) -n 3 -m long $(ARGS)

# Each linter is a target, so that `make --keep-going lint` reports the findings of all of them.
lint: $(LINTERS)

lint-style: $(TEST)/installed
	$(TEST)/bin/ruff check .

lint-format: $(TEST)/installed
	$(TEST)/bin/ruff format --check .

lint-types: $(TEST)/installed
	$(TEST)/bin/mypy

lint-imports: $(TEST)/installed
	$(TEST)/bin/lint-imports

lint-page-style: $(PAGES)/node_modules/installed
	$(PAGES)/node_modules/.bin/eslint --config $(PAGES)/eslint.config.js api/web

lint-page-types: $(PAGES)/node_modules/installed
	$(PAGES)/node_modules/.bin/tsc --project $(PAGES)

lint-client-types: $(PAGES)/node_modules/installed
	$(PAGES)/node_modules/.bin/tsc --project $(PAGES)/tsconfig.client.json --noEmit

# A broken link is a warning, and every warning fails the build.
docs: $(DOCS)/installed
	rm -rf docs/_build
	$(DOCS)/bin/sphinx-build --quiet --fail-on-warning --conf-dir docs . docs/_build
	@echo "Open docs/_build/README.html in a browser."

# Rewrites the parts of docs/reference that come from the code, and the JavaScript client's types.
reference: $(TEST)/installed $(PAGES)/node_modules/installed
	$(TEST)/bin/python -m docs.generator

bench: $(TEST)/installed
	$(TEST)/bin/python -m tests.bench $(ARGS)

# Run this after a change to the dependencies. It needs uv.
pins:
	uv pip compile pyproject.toml --extra test --extra docs --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file .ci/pins.txt

$(SERVE)/installed: EXTRA := postgres,warehouse
$(TEST)/installed: EXTRA := test
$(DOCS)/installed: EXTRA := docs
.venv/%/installed: pyproject.toml .ci/pins.txt
	$(PYTHON) -m venv .venv/$*
	.venv/$*/bin/pip install --quiet --constraint .ci/pins.txt --editable '.[$(EXTRA)]'
	@touch $@

$(PAGES)/node_modules/installed: $(PAGES)/package-lock.json
	npm ci --silent --prefix $(PAGES)
	@touch $@
