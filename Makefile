PYTHON ?= python3
BIN := .venv/bin
STUDIES := gates audit audit_scores peer compare decisions own plan more until_decided graders \
	labels_simulated gain weights unpaired trend rank probes grader_probes drift context
JUDGEBIAS_DATA ?= ../shared/data
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# Each worker takes one long stretch of the tests, so few fixtures and imports are paid for twice.
PYTEST := $(ONE_THREAD) $(BIN)/pytest -q -n 2 --dist worksteal

.PHONY: demo test test-slow lint calibration bench picture

demo: .venv/installed
	$(BIN)/judgebias demo

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

picture: .venv/installed-dev
	$(BIN)/python tests/browser/picture.py docs/report.png

calibration: .venv/installed-dev
	for study in $(STUDIES); do \
		$(ONE_THREAD) $(BIN)/python -m calibration.$$study || exit; \
	done
	$(BIN)/python -m calibration.compare_real $(JUDGEBIAS_DATA)
	$(BIN)/python -m calibration.compare_mt_bench $(JUDGEBIAS_DATA)/mt_bench
	$(BIN)/python -m calibration.graders_real $(JUDGEBIAS_DATA)/graded
	$(ONE_THREAD) $(BIN)/python -m calibration.labels $(JUDGEBIAS_DATA)
	$(BIN)/python -m calibration.discover $(JUDGEBIAS_DATA)
	$(ONE_THREAD) $(BIN)/python -m calibration.improve $(JUDGEBIAS_DATA)

bench: .venv/installed-dev
	status=0; for benchmark in commands v01 rank analyses graders leaderboard trend growth discover throughput; do \
		$(BIN)/python -m benchmarks.$$benchmark || status=1; \
	done; exit $$status
