PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: test report snapshot experiments experiments-rnn lint

test: $(READY)
	$(BIN)/pytest -n auto

report: $(READY)
	$(BIN)/bandit-theory report --out REPORT.md

snapshot: $(READY)
	$(BIN)/bandit-theory report --out REPORT.md --snapshot verification/verdicts.json
	$(BIN)/python verification/test_definitions.py
	$(BIN)/python verification/test_design.py

experiments: $(READY)
	$(BIN)/python simulations/run_all.py --full --store

experiments-rnn: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[rnn]"
	$(BIN)/python simulations/gradband_recurrent.py --full --store

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
