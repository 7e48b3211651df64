# Everything here needs only Python 3.11 or later and make.
PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
# --inexact keeps uv itself, and lets `make demo` and `make test` share one environment.
SYNC := $(UV) sync --locked --inexact --quiet

.PHONY: install install-all install-bench demo lab test lint gate docs bench

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'uv>=0.14,<0.15'

install: $(UV)
	@echo "Installing from uv.lock; the first time, this downloads several gigabytes."
	$(SYNC) --no-dev

install-all: $(UV)
	$(SYNC) --all-extras

demo: install
	$(BIN)/kbbench run configs/compare.yaml

lab: install
	$(BIN)/jupyter lab notebooks

test: install-all
	$(BIN)/pytest -n 2 --dist loadfile

lint: install-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gate: install
	$(BIN)/kbbench run configs/compare.yaml --no-answers --no-mlflow --out runs/ci
	$(BIN)/kbbench gate runs/ci --baseline configs/ci/baseline.json

docs: install
	$(BIN)/kbbench stages --markdown > docs/stages.md
	$(BIN)/kbbench stages --schema > configs/pipeline.schema.json

# NLTK refuses LlamaIndex's data files if they are hard links, which is how uv installs by default.
install-bench: $(UV)
	$(SYNC) --group bench --link-mode copy

bench: install-bench
	$(if $(DATASET),,$(error Name a data set of 1,000 PDF pages or more: make bench DATASET=folder))
	$(BIN)/python benchmarks/speed.py $(DATASET)
