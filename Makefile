# Each target sets up .venv by itself. To choose a Python: make book PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book lab test lint refresh benchmarks

book: $(READY)
	$(BIN)/treebook build

lab: $(READY)
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks/01-gini.ipynb

test: $(READY)
	$(BIN)/python -m pytest --nbval

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: $(READY)
	$(BIN)/treebook refresh

benchmarks: $(READY)
	$(BIN)/python benchmarks/run.py

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "The book needs Python 3.11 or later. Name one: make book PYTHON=python3.12"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	touch $@
