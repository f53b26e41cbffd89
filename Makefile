PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
UV := $(BIN)/uv
UV_VERSION := 0.13.15
READY := $(VENV)/.ready
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

export GX_ANALYTICS_ENABLED := false
export DAGSTER_DISABLE_TELEMETRY := 1

.PHONY: install demo pictures test test-slow test-dbt lint check-wheel lock lock-dev lock-dbt

install: $(READY)

$(UV):
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv==$(UV_VERSION)

# Without compiled bytecode, importing Great Expectations takes four times as long.
$(READY): requirements/dev.txt pyproject.toml | $(UV)
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements/dev.txt
	$(UV) pip install --quiet --python $(BIN)/python --no-deps --no-build-isolation -e .
	touch $@

demo: $(READY)
	$(BIN)/bancada demo

pictures: $(READY)
	$(BIN)/python docs/take_pictures.py

test: $(READY)
	$(PYTEST) -m "not slow"

test-slow: $(READY)
	$(PYTEST) -m slow

.venv-dbt/.ready: requirements/dbt.txt pyproject.toml | $(UV)
	$(UV) venv --quiet --allow-existing --python $(BIN)/python .venv-dbt
	$(UV) pip install --quiet --python .venv-dbt/bin/python -r requirements/dbt.txt
	$(UV) pip install --quiet --python .venv-dbt/bin/python --no-deps --no-build-isolation -e .
	touch $@

test-dbt: .venv-dbt/.ready
	.venv-dbt/bin/pytest tests/sources/test_dbt.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: lock-dev lock-dbt

lock-dev: | $(UV)
	$(COMPILE) pyproject.toml --group dev -o requirements/dev.txt

lock-dbt: | $(UV)
	$(COMPILE) pyproject.toml requirements/dbt.in -o requirements/dbt.txt

check-wheel: $(READY)
	UV=$(abspath $(UV)) PYTHON=$(abspath $(BIN)/python) bash .ci/check-wheel

include deploy/deploy.mk benchmarks/bench.mk
