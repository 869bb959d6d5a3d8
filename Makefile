PYTHON ?= python3
BIN := .venv/bin
HEADERS = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
INSTALLED := .venv/installed
FREEZER := build/freezer

.PHONY: run test check lint bench fuzz stress package package-test pins

run: $(INSTALLED)
	@scripts/system-packages run
	$(BIN)/khive-desktop $(ARGS)

test: lint
	@scripts/system-packages run test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# The tests that need no child process and little of the window, and one whole job in it.
QUICK := tests/model tests/formats tests/runtime tests/packs/kg tests/gui/state tests/gui/test_main_job.py
check: lint
	@scripts/system-packages run test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(QUICK)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	@scripts/system-packages run test bench
	$(BIN)/python -m benchmarks $(ARGS)

stress: $(INSTALLED)
	@scripts/system-packages run test
	$(BIN)/python -m tests.stress $(ARGS)
	WHOLE_TOUR=1 $(BIN)/pytest tests/stress/test_traces.py tests/cli/test_faults.py tests/gui/test_faults.py

# What setuptools and PyInstaller kept from the last build would bring deleted files back.
package: $(FREEZER)/installed
	@scripts/system-packages run package
	rm -rf build/lib build/frozen/khive-desktop dist
	$(FREEZER)/bin/pip install --quiet --no-deps --force-reinstall .
	$(FREEZER)/bin/pyinstaller --log-level WARN --workpath build/frozen packaging/khive-desktop.spec
	installer/build-deb dist/khive-desktop

package-test: $(INSTALLED)
	@scripts/system-packages package-test
	$(BIN)/pytest installer/test_package.py $(ARGS)

include installer/windows/rules.mk

# Other inputs each time. FUZZ_SEED=… repeats a run, and FUZZ_SCALE=1 is the size that `make test` runs.
FUZZ_SEED ?= $(shell date +%s)
FUZZ_SCALE ?= 100
fuzz: $(INSTALLED)
	FUZZ_SEED=$(FUZZ_SEED) FUZZ_SCALE=$(FUZZ_SCALE) $(BIN)/pytest tests/fuzz --quiet --capture=no --tb=short $(ARGS)
	$(BIN)/python -m benchmarks.growth

# Records the versions now in .venv as the ones to install.
pins:
	$(BIN)/pip freeze --all --exclude-editable --exclude pip > constraints.txt

$(INSTALLED): WANTED := --editable '.[dev]'
# The cache may hold an hnswlib that was built for this processor alone.
$(FREEZER)/installed: WANTED := --no-cache-dir '.[package]'
$(INSTALLED) $(FREEZER)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/system-packages venv
	@command -v g++ >/dev/null && test -f "$(HEADERS)/Python.h" || scripts/system-packages build
	$(PYTHON) -m venv $(@D)
	HNSWLIB_NO_NATIVE=1 $(@D)/bin/pip install --quiet --constraint constraints.txt $(WANTED)
	touch $@
