# Each target makes the virtual environment that it needs, with the versions in .ci/pins.txt.
PYTHON ?= $(shell command -v python3.11 || echo python3)
SERVE := .venv/serve
TEST := .venv/test
PAGES := .ci/pages
PYTEST := $(TEST)/bin/pytest -n 2 --dist loadfile

.PHONY: serve test test-long lint bench pins

serve: $(SERVE)/installed
	@exec $(SERVE)/bin/ceelo serve $(ARGS)

test: $(TEST)/installed
	$(PYTEST) -m 'not long' $(ARGS)

test-long: $(TEST)/installed $(PAGES)/node_modules/installed
	$(PYTEST) -m long $(ARGS)

lint: $(TEST)/installed $(PAGES)/node_modules/installed
	$(TEST)/bin/ruff check .
	$(TEST)/bin/ruff format --check .
	$(TEST)/bin/mypy
	$(TEST)/bin/lint-imports
	$(PAGES)/node_modules/.bin/eslint --config $(PAGES)/eslint.config.js api/web
	$(PAGES)/node_modules/.bin/tsc --project $(PAGES)

bench: $(TEST)/installed
	$(TEST)/bin/python -m tests.bench $(ARGS)

# After a change to the dependencies. It needs uv.
pins:
	uv pip compile pyproject.toml --extra test --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file .ci/pins.txt

$(SERVE)/installed: EXTRA := postgres
$(TEST)/installed: EXTRA := test
.venv/%/installed: pyproject.toml .ci/pins.txt
	$(PYTHON) -m venv .venv/$*
	.venv/$*/bin/pip install --quiet --constraint .ci/pins.txt --editable '.[$(EXTRA)]'
	@touch $@

$(PAGES)/node_modules/installed: $(PAGES)/package-lock.json
	npm ci --silent --prefix $(PAGES)
	@touch $@
