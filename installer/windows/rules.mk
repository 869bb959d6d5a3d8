# The Windows installer, and the tests under Wine. The project's Makefile includes this.
WINDOWS := build/windows
RECIPE := installer/windows
MINGW := x86_64-w64-mingw32
# The same as this machine's, which therefore picks the right wheels and compiles their bytecode.
MINOR = $(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')
PYTHON_DLL = python$(subst .,,$(MINOR)).dll
FOR_WINDOWS = $(BIN)/pip install --quiet --no-compile --constraint constraints.txt --platform win_amd64 --only-binary :all:
# pip reads a requirement's markers for this machine, so it would miss these.
ONLY_ON_WINDOWS := colorama pywin32 pywin32-ctypes tzdata
REQUIREMENTS := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)

.PHONY: package-windows test-windows windows-tools windows-app windows-wine

package-windows: windows-app
	mkdir -p dist
	makensis -V2 -WX -DVERSION=$(VERSION) -DBUILD=$(CURDIR)/$(WINDOWS) -DDIST=$(CURDIR)/dist $(RECIPE)/setup.nsi

test-windows: package-windows windows-wine
	$(BIN)/mypy --platform win32 --cache-dir $(WINDOWS)/mypy
	$(RECIPE)/wine/run-tests $(ARGS)
	$(BIN)/pytest $(RECIPE)

windows-tools:
	@scripts/system-packages windows
	@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches Python for Windows." >&2; exit 1; }

windows-app: $(WINDOWS)/wheels/ready $(WINDOWS)/launchers/ready
	rm -rf build/lib $(WINDOWS)/ours
	$(BIN)/pip install --quiet --no-compile --no-deps --target $(WINDOWS)/ours .
	PYTHONPATH=packaging $(BIN)/python $(RECIPE)/assemble.py $(WINDOWS)

windows-wine: $(WINDOWS)/test-tools/ready $(WINDOWS)/wine/ready

$(WINDOWS)/python/ready: | windows-tools
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(CURDIR)/$(@D) --platform win-64 --channel conda-forge python=$(MINOR)
	touch $@

$(WINDOWS)/wheels/ready: pyproject.toml constraints.txt $(WINDOWS)/python/ready | $(INSTALLED)
	rm -rf $(@D) $(WINDOWS)/hnswlib
	$(PYTHON) -c '$(REQUIREMENTS)' | grep -v '^hnswlib' >$(WINDOWS)/requirements.txt
	$(FOR_WINDOWS) --target $(@D) --requirement $(WINDOWS)/requirements.txt $(ONLY_ON_WINDOWS)
	$(RECIPE)/build-hnswlib $(WINDOWS) $(PYTHON_DLL)
	touch $@

$(WINDOWS)/launchers/ready: $(wildcard $(RECIPE)/launcher.*) resources/icon.svg pyproject.toml | windows-tools
	mkdir -p $(@D)
	for size in 16 24 32 48 256; do rsvg-convert -w $$size -h $$size -o $(@D)/$$size.png resources/icon.svg; done
	cd $(@D) && icotool --create --output icon.ico 16.png 24.png 32.png 48.png --raw 256.png
	cd $(@D) && convert 256.png -resize 104 -background '#f3f4f6' -gravity center -extent 164x314 -alpha off BMP3:side.bmp
	$(MINGW)-windres -I $(@D) -I $(RECIPE) -DVERSION='\"$(VERSION)\"' $(RECIPE)/launcher.rc $(@D)/resources.o
	$(COMPILE_LAUNCHER) -mconsole -o $(@D)/khive-desktop.exe
	$(COMPILE_LAUNCHER) -mwindows -o $(@D)/khive-desktop-window.exe
	touch $@
# The stack is as large as that of python.exe, which Python's limit on recursion counts on.
COMPILE_LAUNCHER = $(MINGW)-gcc-posix -Os -s -Wall -Werror -municode -Wl,--stack,4000000 \
	-DPYTHON_DLL='L"$(PYTHON_DLL)"' $(RECIPE)/launcher.c $(@D)/resources.o

$(WINDOWS)/test-tools/ready: constraints.txt | $(INSTALLED)
	rm -rf $(@D)
	$(FOR_WINDOWS) --target $(@D) colorama hypothesis igraph networkx openpyxl pytest pytest-qt pytest-xdist
	touch $@

$(WINDOWS)/wine/ready: $(RECIPE)/wine/set-up $(wildcard $(RECIPE)/wine/*.c) $(WINDOWS)/wheels/ready
	@scripts/system-packages run test wine
	$(RECIPE)/wine/set-up
	touch $@
