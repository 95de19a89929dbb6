PYTHON ?= python3
BIN := .venv/bin
# Another of PyTorch's builds of the pinned torch: `make install TORCH=cu126` for a P100 or V100.
TORCH = $(EVENSPEAK_TORCH)
INSTALL_TORCH = $(if $(TORCH),bash envs/install-torch.sh $(BIN)/python $(TORCH))
PIP := $(BIN)/python -m pip install --quiet --no-compile --no-warn-conflicts
# On every core, where pip would use one. Some packages ship sample files that do not compile.
COMPILE := $(BIN)/python -m compileall -qq -j 0 .venv/lib >/dev/null 2>&1 || true

.PHONY: demo demo-llm install test test-slow test-slurm test-install test-hub lint bench

demo: .venv/.installed
	$(BIN)/snakemake --configfile config/demo.yaml --cores 2 --quiet rules --no-hooks
	@echo && cat results/demo/summary.txt

# Downloads a chat model from Hugging Face.
demo-llm: .venv/.installed
	$(BIN)/snakemake --configfile config/llm.yaml --cores 2 --quiet rules --no-hooks
	@echo && cat results/llm/summary.txt

install: .venv/.installed
	$(INSTALL_TORCH)

test: .venv/.dev-installed
	$(BIN)/pytest -q --numprocesses 2 --dist loadgroup

test-slow: .venv/.dev-installed
	$(BIN)/pytest -q -m slow

# Needs root, and Debian's slurm-wlm and munge.
test-slurm: .venv/.dev-installed
	$(BIN)/pytest -q -m slurm tests/cluster

test-install: .venv/.dev-installed
	$(BIN)/pytest -q -m install

# Downloads pre-trained models from Hugging Face, and serves one. Uses llama-server if it is there.
test-hub: .venv/.dev-installed
	$(PIP) -r envs/serving-requirements.txt
	$(BIN)/pytest -q -m hub

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/Snakefile workflow/rules
	$(BIN)/snakemake --lint
	$(BIN)/snakemake --lint --configfile config/demo.yaml

bench: .venv/.installed
	$(BIN)/python benchmarks/engine.py
	$(BIN)/python benchmarks/data_stages.py
	$(BIN)/python benchmarks/check.py

.venv/.installed: envs/requirements.txt envs/parlai-requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "evenspeak needs Python 3.11 or later. Name one: make PYTHON=python3.11"; exit 1; }
	@echo "Building .venv, which takes a few minutes."
	$(PYTHON) -m venv .venv
	$(INSTALL_TORCH)
	$(PIP) -r envs/requirements.txt -r envs/parlai-requirements.txt
	$(PIP) --no-deps parlai==1.7.2 --editable .
	@$(COMPILE)
	@touch $@

.venv/.dev-installed: .venv/.installed envs/dev-requirements.txt
	$(PIP) -r envs/dev-requirements.txt
	@$(COMPILE)
	@touch $@
