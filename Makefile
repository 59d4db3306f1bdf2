# ONNX Runtime has no build for a later Python yet.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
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

# Named with its version, so that an environment of another Python is made anew.
$(BIN)/python$(VERSION):
	@$(PYTHON) -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null || { \
	echo "wormsight needs Python $(VERSION), and '$(PYTHON)' is not that. Install it from python.org, or give its path:" \
	"make $(MAKECMDGOALS) PYTHON=/path/to/python$(VERSION)" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/core: pyproject.toml | $(BIN)/python$(VERSION)
	$(BIN)/pip install --quiet -e .
	touch $@

# Most of these libraries' modules are never imported, so each is compiled on first use, and kept.
unexport PYTHONDONTWRITEBYTECODE
.venv/dev: pyproject.toml | $(BIN)/python$(VERSION)
	$(BIN)/pip install --quiet --no-compile -e ".[dev]"
	touch $@
