PYTHON ?= python3
BIN := .venv/bin
# uv trusts only its own certificates unless told to use the system's, which a TLS proxy needs.
export UV_NATIVE_TLS ?= 1
# Every command and test starts several Pythons, which are slow without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install test lint test-engines bench lock reference

demo: install
	$(BIN)/assay demo

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install -q "$$(grep -m1 '^uv==' requirements.lock)"; }
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -r requirements.lock -e .
	touch $@

test: lint
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check -q .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-engines: install
	$(BIN)/pytest -q -m engines -n 2 --dist loadfile

reference: install
	$(BIN)/python -m tests.rigs.reference > docs/commands.md

bench: install
	$(BIN)/python -m tests.benchmarks $(ROWS)

lock:
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--group dev pyproject.toml -o requirements.lock
