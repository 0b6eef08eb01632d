# Each target installs what it needs into .venv. To choose a Python: make book PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
READER := .venv/.reader
CLASSROOM := .venv/.classroom
DEVELOPER := .venv/.developer

# Compiling every installed module is most of pip's work, and a reader imports few of them.
# Python compiles those when they are first used, and must be allowed to keep the result.
INSTALL := $(BIN)/python -m pip install --no-compile
unexport PYTHONDONTWRITEBYTECODE
# Grading and the tests start many short processes, also outside make, so they compile it all.
# A few packages ship files that are not valid Python, which is no reason to stop.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x 'site-packages/.*/tests/' .venv/lib || true

.PHONY: book lab classroom test lint refresh benchmarks

book: $(READER)
	$(BIN)/treebook build

lab: $(READER)
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks/01-gini.ipynb

classroom: $(CLASSROOM)
	@echo "The classroom tools are ready. Run: source $(BIN)/activate, and then treebook --help"

test: $(DEVELOPER)
	$(BIN)/python -m pytest --nbval --numprocesses auto --dist loadfile

lint: $(DEVELOPER)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: $(READER)
	$(BIN)/treebook refresh

benchmarks: $(DEVELOPER)
	$(BIN)/python benchmarks/run.py

# The pip that comes with Python 3.11 takes twice as long as a recent one.
$(READER): requirements.txt constraints.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "The book needs Python 3.11 or later. Name one: make book PYTHON=python3.12"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25"
	$(INSTALL) -r requirements.txt
	touch $@

$(CLASSROOM): $(READER)
	$(INSTALL) -c constraints.txt -e ".[classroom]"
	$(COMPILE)
	touch $@

$(DEVELOPER): $(READER) requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	$(COMPILE)
	touch $@
