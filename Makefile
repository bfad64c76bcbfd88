PYTHON ?= python3
BIN := .venv/bin
# uv does not read pip's settings, so a folder of local wheels, such as a CPU build of PyTorch, is passed on.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt \
	$(addprefix --find-links ,$(PIP_FIND_LINKS))

.PHONY: install demo test lint bench constraints

install: .venv/installed

demo: install
	$(BIN)/termscore demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqlfluff lint dbt_project

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(BENCH)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --all-extras --no-header --no-annotate --python-version 3.11 \
		$(addprefix --find-links ,$(PIP_FIND_LINKS)) pyproject.toml | sed 's/+cpu$$//' > constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[$*]'
	touch $@ .venv/installed
