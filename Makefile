PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RUNTIME ?= $(shell nvidia-smi -L >/dev/null 2>&1 && echo gpu || echo cpu)
PARALLEL ?= --numprocesses 2 --dist loadfile

.PHONY: run test test-quick lint protos bench

run: $(VENV)/.services
	@$(BIN)/outcrop serve $(if $(ARCHIVE),"$(patsubst ~/%,$(HOME)/%,$(ARCHIVE))",--sample)

test: $(VENV)/.dev
	$(BIN)/pytest $(PARALLEL) $(ARGS)

test-quick: $(VENV)/.dev
	$(BIN)/pytest $(PARALLEL) -m "not slow and not shared" $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/buf lint protos
	$(BIN)/python -m scripts.compatibility

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks.bench $(ARGS)

protos: $(VENV)/.dev
	$(BIN)/python -m scripts.generate $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Outcrop needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.services: pyproject.toml | $(BIN)/python
	@echo "Installing Outcrop into $(VENV). The first time, this takes a few minutes."
	$(BIN)/pip install --quiet --editable ".[$(RUNTIME),export]"
	@touch $@

$(VENV)/.dev: $(VENV)/.services
	$(BIN)/pip install --quiet --editable ".[$(RUNTIME),export,dev]"
	@touch $@
