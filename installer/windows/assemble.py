"""Makes BUILD/app, the folder that the installer installs, from the parts that `rules.mk` has put in BUILD."""

import compileall
import json
import py_compile
import shutil
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from importlib.metadata import distributions
from pathlib import Path

import licences

from khive_desktop.search import models

HERE = Path(__file__).parent
MINOR = "".join(map(str, sys.version_info[:2]))

# What is taken of conda-forge's Python, by the package that brings it. Windows has its own C runtime.
_PYTHON_FILES = ("python.exe", "pythonw.exe", "python3.dll", f"python{MINOR}.dll", "DLLs/*.pyd", "Lib/*")
_LIBRARIES = {
    "bzip2": ("libbz2.dll",),
    "libexpat": ("libexpat.dll",),
    "libffi": ("ffi-8.dll",),
    "liblzma": ("liblzma.dll",),
    "libsqlite": ("sqlite3.dll",),
    "libzlib": ("zlib.dll", "zlib1.dll"),
    "openssl": ("libcrypto-3-x64.dll", "libssl-3-x64.dll"),
    "vc14_runtime": ("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll", "msvcp140_1.dll", "msvcp140_2.dll"),
}
_UNUSED_OF_PYTHON = (
    *(f"Lib/{name}/*" for name in ("test", "idlelib", "tkinter", "turtledemo", "ensurepip", "lib2to3", "distutils")),
    *("Lib/site-packages/*", "Lib/pydoc_data/*", "Lib/venv/*", "DLLs/_test*", "DLLs/_tkinter*", "*.pyc"),
)
_UNUSED_OF_WHEELS = (
    # pip took these because it ran on Linux.
    *("jeepney*", "secretstorage*", "bin/*", "*.so"),
    *("hf_xet*", "fsspec*", "pythonwin/*", "win32com*", "isapi/*", "adodbapi/*", "win32/demos/*", "win32/test/*"),
    *("*/tests/*", "*.pyi", "*.pyc", "*.lib", "*.a", "*.chm", "*.exe", "*/direct_url.json"),
    *("onnxruntime/capi/onnxruntime.dll", "onnxruntime/transformers/*", "onnxruntime/tools/*"),
    *("pyqtgraph/examples/*", "pyqtgraph/colors/maps/*", "scipy/stats/*", "scipy/optimize/*", "scipy/signal/*"),
)
# A list of what is allowed, since some of Qt's modules are under the GPL alone.
_USED_OF_QT = (
    *(name for module in licences.KNOWN["qt_modules"] for name in (f"Qt6{module}.dll", f"Qt{module}.pyd")),
    *("__init__.py", "_config.py", "support/*.py", "pyside6.abi3.dll", "msvcp140*.dll", "vcruntime140*.dll"),
    *("plugins/platforms/qwindows.dll", "plugins/iconengines/*"),
    *(f"plugins/imageformats/q{name}.dll" for name in ("svg", "jpeg", "gif", "webp")),
)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(name.lower(), pattern.lower()) for pattern in patterns)


def _files_in(folder: Path) -> Iterator[str]:
    return (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def _put(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)


def _is_used_of_wheels(name: str) -> bool:
    if name.startswith("PySide6/"):
        return _matches(name.removeprefix("PySide6/"), _USED_OF_QT)
    return name != "ready" and not _matches(name, _UNUSED_OF_WHEELS)


def _add_python(conda: Path, runtime: Path) -> None:
    for name in _files_in(conda):
        if name.startswith("lib/"):
            continue
        if _matches(name, _PYTHON_FILES) and not _matches(name, _UNUSED_OF_PYTHON):
            _put(conda / name, runtime / name)
    for names in _LIBRARIES.values():
        for name in names:
            _put(conda / "Library/bin" / name, runtime / name)
    # With this file, Python heeds no variable of the environment and no other installation.
    (runtime / f"python{MINOR}._pth").write_text("DLLs\nLib\nimport site\n", encoding="utf-8")
    for script in ("start.py", "user_path.py"):
        _put(HERE / script, runtime / script)


def _add_packages(build: Path, site: Path) -> None:
    for folder in (build / "wheels", build / "ours"):
        for name in filter(_is_used_of_wheels, _files_in(folder)):
            _put(folder / name, site / name)
    model = build.parent / models.DEFAULT
    if not models.is_whole(model):
        models.download(model, lambda fraction: None)
    for name in models.ENGLISH.files:
        _put(model / name, site / "khive_desktop/search" / models.BUNDLED.name / name)


def _library_sections(conda: Path) -> Iterator[str]:
    for record in sorted((conda / "conda-meta").glob("*.json")):
        about = json.loads(record.read_text(encoding="utf-8"))
        if about["name"] in _LIBRARIES:
            found = sorted(Path(about["extracted_package_dir"], "info/licenses").glob("*"))
            plain = [file for file in found if file.suffix.lower() not in (".rtf", ".docx")]
            texts = (file.read_text(encoding="utf-8", errors="replace") for file in plain)
            yield licences.section(f"{about['name']} {about['version']} ({about['license']})", *texts)
    yield licences.section("The launchers, hnswlib's runtime and the installer", licences.KNOWN["windows"])


def _notices(build: Path, site: Path) -> str:
    included = {package.name for package in distributions(path=[str(site)])}
    packages = [package for package in distributions(path=[str(build / "wheels")]) if package.name in included]
    python = build / "python/LICENSE_PYTHON.txt"
    return licences.notices(python, packages, _library_sections(build / "python"))


def assemble(build: Path) -> None:
    app = build / "app"
    site = app / "runtime/Lib/site-packages"
    shutil.rmtree(app, ignore_errors=True)
    _add_python(build / "python", app / "runtime")
    _add_packages(build, site)
    for launcher in (build / "launchers").glob("*.exe"):
        _put(launcher, app / "bin" / launcher.name)
    _put(HERE.parents[1] / "LICENSE", app / "LICENSE.txt")
    notices = _notices(build, site)
    for place in (app / "third-party-licences.txt", site / "khive_desktop/resources/licences.txt"):
        place.write_text(notices, encoding="utf-8")
    # An installer does not keep files' times exactly, by which Python would take the bytecode to be out of date.
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(app / "runtime/Lib", quiet=2, workers=0, stripdir=str(app), invalidation_mode=unchecked)


if __name__ == "__main__":
    assemble(Path(sys.argv[1]))
