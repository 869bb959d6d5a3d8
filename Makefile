PYTHON ?= python3
BIN := .venv/bin
HEADERS = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
INSTALLED := .venv/installed

.PHONY: run test lint bench pins

run: $(INSTALLED)
	@scripts/system-packages run
	$(BIN)/khive-desktop $(ARGS)

test: lint
	@scripts/system-packages run test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	@scripts/system-packages run test bench
	$(BIN)/python -m benchmarks $(ARGS)

# Records the versions now in .venv as the ones to install.
pins:
	$(BIN)/pip freeze --all --exclude-editable --exclude pip > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/system-packages venv
	@command -v g++ >/dev/null && test -f "$(HEADERS)/Python.h" || scripts/system-packages build
	$(PYTHON) -m venv .venv
	HNSWLIB_NO_NATIVE=1 $(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
