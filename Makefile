PYTHON ?= python3
PORT ?= 8080
REAL_PAGES ?= ../shared/data/products.zip
BIN := .venv/bin
READY := .venv/ready

.PHONY: help demo secrets test quick lint bench pins

help:
	@echo "make demo     Airflow on made-up shops with five weeks of history (PORT=8080)"
	@echo "make secrets  write .env for docker-compose.yaml, unless it exists"
	@echo "make test     the tests; ARGS='-m \"not airflow\"' leaves out the slow ones"
	@echo "make quick    the tests from a page to its history, in about a minute"
	@echo "make lint     ruff, mypy and import-linter"
	@echo "make bench    speed against Scrapy, memory and storage; needs what .ci/run installs; ARGS=--help"
	@echo "make pins     rewrite requirements.txt from pyproject.toml; ARGS=--upgrade moves the pins"

demo: $(READY)
	@exec $(BIN)/teiten demo --port $(PORT)

SECRETS := ADMIN_PASSWORD POSTGRES_PASSWORD AIRFLOW_DB_PASSWORD WAREHOUSE_PASSWORD REDIS_PASSWORD \
	S3_ACCESS_KEY S3_SECRET_KEY API_SECRET
hex = $$(od -An -v -N$(1) -tx1 /dev/urandom | tr -d ' \n')

# It is never written twice: the volumes hold these passwords, and data encrypted with these keys.
secrets:
	@if [ -e .env ]; then echo ".env exists, and is kept."; else \
		umask 077 && set -C && { \
			for name in $(SECRETS); do echo "$$name=$(call hex,20)"; done; \
			echo "JWT_SECRET=$(call hex,64)"; \
			echo "FERNET_KEY=$$(head -c 32 /dev/urandom | base64 | tr '+/' '-_')"; \
			echo "OWNER_UID=$$(id -u)"; \
		} > .env && echo "Wrote .env. Sign in as admin, with its ADMIN_PASSWORD."; fi

test: $(READY)
	$(BIN)/pytest $(ARGS)

QUICK := config page extract net archive warehouse formats crawl pipeline monitoring/checks authoring/suggest

quick: $(READY)
	$(BIN)/pytest --numprocesses 2 -m "not server" $(addprefix tests/,$(QUICK)) $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Scrapy has an environment of its own, so that neither side's pins bind the other.
SCRAPY := .venv/scrapy/bin/python

bench: $(READY) $(SCRAPY)
	@PATH="$$PATH:$(CURDIR)/.tools/bin" $(BIN)/python -m tests.benchmarks.speed --scrapy $(SCRAPY) --real-pages $(REAL_PAGES) $(ARGS)

$(SCRAPY): | $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/scrapy
	$(BIN)/uv pip install --quiet --system-certs --python $@ --compile-bytecode scrapy==2.19.0 uvloop || { rm $@; exit 1; }

pins: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --system-certs --universal --python-version 3.11 \
		--extra dev --extra postgres --extra mysql --extra s3 --extra cluster --no-annotate --custom-compile-command "make pins" \
		--output-file requirements.txt $(ARGS)

$(BIN)/uv:
	$(MAKE) $(READY)

$(READY): requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a minute or two."
	$(BIN)/python -m pip install --quiet --constraint requirements.txt uv
	$(BIN)/uv pip install --quiet --system-certs --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	$(BIN)/python -m compileall -q include/teiten
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "teiten needs Python 3.11 or later, and $(PYTHON) is: $$($(PYTHON) --version 2>&1)" >&2; \
		echo "Name another one, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv
