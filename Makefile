PYTHON ?= python3
PORT ?= 8080
BIN := .venv/bin
READY := .venv/ready

.PHONY: help demo test lint pins

help:
	@echo "make demo   Airflow on made-up shops with five weeks of history (PORT=8080)"
	@echo "make test   the tests; ARGS='-m \"not airflow\"' leaves out the slow ones"
	@echo "make lint   ruff, mypy and import-linter"
	@echo "make pins   rewrite requirements.txt from pyproject.toml; ARGS=--upgrade moves the pins"

demo: $(READY)
	@exec $(BIN)/teiten demo --port $(PORT)

test: $(READY)
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

pins: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --native-tls --universal --python-version 3.11 \
		--extra dev --extra postgres --extra mysql --extra s3 --extra cluster --no-annotate --custom-compile-command "make pins" \
		--output-file requirements.txt $(ARGS)

$(BIN)/uv:
	$(MAKE) $(READY)

$(READY): requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q include/teiten
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "teiten needs Python 3.11 or later, and $(PYTHON) is: $$($(PYTHON) --version 2>&1)" >&2; \
		echo "Name another one, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv
