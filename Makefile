PYTHON ?= python3
BIN := .venv/bin
export DO_NOT_TRACK := 1

.PHONY: setup demo lint test test-spark picture peers

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/dbt build

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint --processes 0 analyses models tests

# Each of the two test processes gets one thread: LightGBM's threads spin while they wait for a busy core.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

test-spark: .venv/.spark
	$(BIN)/pytest -m spark integration_tests/spark

.venv/.spark: .venv/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[spark]'
	touch $@

picture: setup
	$(BIN)/python benchmarks/report_picture.py

# causalml and dbt need different versions of pathspec, so the benchmarks' peers have an environment of their own.
peers: setup
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet 'causalml>=0.18,<0.19' 'econml>=0.17,<0.18' duckdb pyarrow pydantic pyyaml
	.venv/peers/bin/pip install --quiet --no-deps --editable .
