PYTHON ?= python3
VENV ?= .venv
PROFILE ?= quick
BIN := $(VENV)/bin
CUDA := $(shell nvidia-smi --list-gpus >/dev/null 2>&1 && echo '[cuda]')
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock

.PHONY: help reproduce verify reference test lint lab bench lock

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile

reproduce: $(VENV)/.installed ## Make every table and figure [PROFILE=quick|standard|paper] [ONLY=gsp]
	$(BIN)/arrayaudit reproduce --profile '$(PROFILE)' $(if $(ONLY),--only '$(ONLY)')

verify: $(VENV)/.installed ## Check the reference, and any run, against their stored predictions [REFIT=5]
	$(BIN)/arrayaudit verify $(if $(REFIT),--refit '$(REFIT)')

reference: $(VENV)/.installed ## Run the standard profile, and replace reports/reference with it
	$(BIN)/arrayaudit reproduce --profile standard
	$(BIN)/python -m arrayaudit.verification.reference

test: lint ## Check style and types, and run the tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.installed-test ## Check style and types only
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(VENV)/.installed ## Open the notebooks in JupyterLab
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupyter lab notebooks

bench: $(VENV)/.installed-test $(VENV)/.installed-bench ## Time our code beside its peers [ONLY=kernel]
	$(BIN)/pytest tests/benchmarks --capture=no $(if $(ONLY),-k '$(ONLY)')

lock: ## Rewrite requirements.lock from pyproject.toml (needs uv)
	uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make lock' -o requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed: pyproject.toml requirements.lock | $(BIN)/python
	@echo 'Installing into $(VENV), and compiling the kernels. This takes a few minutes, once.'
	$(INSTALL) --editable '.$(CUDA)'
	$(BIN)/python -c 'import arrayaudit.methods.gsp.rivals, arrayaudit.methods.mgan_fb.rivals'
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(INSTALL) --editable '.[$*]'
	@touch $@
