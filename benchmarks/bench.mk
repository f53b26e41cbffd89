# Included by the root Makefile. BENCH_FLAGS=--quick runs a tenth of the trials and rows.
BENCH_FLAGS ?=
BENCH := $(BIN)/python -m benchmarks $(BENCH_FLAGS)
NANNYML := .venv-nannyml

export NML_DISABLE_USAGE_LOGGING := 1

.PHONY: bench bench-rates bench-speed lock-nannyml

bench: $(READY) $(NANNYML)/.ready
	$(BENCH) speed rates

bench-rates: $(READY) $(NANNYML)/.ready
	$(BENCH) rates

bench-speed: $(READY) $(NANNYML)/.ready
	$(BENCH) speed

$(NANNYML)/.ready: requirements/nannyml.txt | $(UV)
	$(UV) venv --quiet --clear --python $(BIN)/python $(NANNYML)
	$(UV) pip install --quiet --python $(NANNYML)/bin/python -r requirements/nannyml.txt
	touch $@

lock: lock-nannyml

lock-nannyml: | $(UV)
	$(COMPILE) requirements/nannyml.in -o requirements/nannyml.txt
