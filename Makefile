PYTHON ?= python3
BIN := .venv/bin
# The app's tests open a real window. On Linux they get a screen of their own.
SCREEN := $(if $(shell command -v xvfb-run),xvfb-run -a -s "-screen 0 1920x1080x24")

.PHONY: demo test lint benchmark system-packages model standalone

demo: .venv/core
	$(BIN)/wormsight demo --out demo-results

test: system-packages lint
	$(MAKE) --no-print-directory pytest

# Targets of their own, so that SCREEN is looked up after the system packages are in.
.PHONY: pytest timings
pytest: .venv/dev
	OMP_NUM_THREADS=1 $(SCREEN) $(BIN)/pytest -q -n 2 --dist loadgroup

timings:
	$(SCREEN) $(BIN)/python benchmarks/speed.py $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# As in: make benchmark ARGS="--features segment steps --sizes large"
benchmark: system-packages .venv/dev
	$(MAKE) --no-print-directory timings

system-packages:
	sh .ci/system-packages

standalone: system-packages .venv/dev
	$(BIN)/python -m PyInstaller --noconfirm packaging/wormsight.spec

model: .venv/dev
	PATH="$(abspath $(BIN)):$$PATH" sh recipes/train.sh ../shared/data build/model $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@
