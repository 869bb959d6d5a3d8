"""What is left out of all that PyInstaller finds."""

import re
import sysconfig
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from binaries import needed_by, newer_instructions

#: PyInstaller's: the name in the bundle, the source, and the type.
Entry = tuple[str, str, str]

UNUSED_MODULES = [
    # readline is under the GPL.
    *("readline", "curses", "tkinter", "nis", "crypt", "pydoc_data", "lib2to3", "distutils"),
    *("setuptools", "pkg_resources", "_distutils_hack", "pip"),
    # The download of a model needs neither.
    *("hf_xet", "fsspec"),
    *("PySide6.QtNetwork", "PySide6.QtTest", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("onnxruntime.tools", "onnxruntime.transformers", "onnxruntime.quantization", "google.protobuf"),
    *("numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool", "numba.tests", "numba.cuda.tests"),
    *("scipy.stats", "scipy.optimize", "scipy.integrate", "scipy.interpolate", "scipy.ndimage", "scipy.signal"),
]
# They would load Qt or multiprocessing for every command, and leave Qt's paths to the programs that we start.
UNUSED_START_HOOKS = ("pyi_rth_pyside6", "pyi_rth_pyqtgraph_multiprocess", "pyi_rth_multiprocessing", "pyi_rth_pkgutil")

_UNUSED_FILES = (
    "PySide6/Qt/translations/*",
    "onnxruntime/capi/libonnxruntime.so*",
    "pyqtgraph/colors/maps/*",
    "*.dist-info/RECORD",
    "*.dist-info/direct_url.json",
)
_QT_PLUGINS = "PySide6/Qt/plugins/"
_USED_QT_PLUGINS = (
    *("platforms/libqxcb.so", "platforms/libqwayland.so", "platforms/libqoffscreen.so"),
    *("wayland-shell-integration/libxdg-shell.so", "wayland-decoration-client/*"),
    *("platforminputcontexts/libcompose*", "platforminputcontexts/libibus*", "platformthemes/libqxdgdesktopportal.so"),
    *("iconengines/*", *(f"imageformats/libq{name}.so" for name in ("svg", "jpeg", "gif", "webp"))),
)


def _is_used(entry: Entry) -> bool:
    name, source, kind = entry
    if name.startswith(_QT_PLUGINS):
        return any(fnmatch(name, _QT_PLUGINS + plugin) for plugin in _USED_QT_PLUGINS)
    # The system's own libraries stay the system's, which keeps them patched.
    if kind == "BINARY" and not Path(source).is_relative_to(sysconfig.get_path("platlib")):
        return name.startswith("libpython")
    return not any(fnmatch(name, pattern) for pattern in _UNUSED_FILES)


def _without_idle_qt(entries: list[Entry]) -> list[Entry]:
    """Drops the Qt libraries that only a dropped plugin needed."""
    idle = {Path(entry[0]).name: entry for entry in entries if entry[0].startswith("PySide6/Qt/lib/")}
    waiting = [entry for entry in entries if entry[2] in ("BINARY", "EXTENSION") and entry not in idle.values()]
    while waiting:
        waiting += [idle.pop(name) for name in needed_by(Path(waiting.pop()[1])) if name in idle]
    return [entry for entry in entries if entry not in idle.values()]


def used(found: Iterable[Entry]) -> list[Entry]:
    entries = _without_idle_qt([entry for entry in found if _is_used(entry)])
    names = {name for name, _, _ in entries}
    return [entry for entry in entries if entry[2] != "SYMLINK" or entry[1] in names]


def kernel_sources(sources: Iterable[Path]) -> set[Path]:
    """The files that define what is given to `compiled`: the caller's own, or the one beside it that it names."""
    return {
        source.with_stem(module or source.stem)
        for source in sources
        for module in re.findall(r"\bcompiled\((?:(\w+)\.)?\w+\)", source.read_text(encoding="utf-8"))
    }


def check_runs_on_any_processor(entries: Iterable[Entry]) -> None:
    """hnswlib is compiled at installation, by default for that machine. The other wheels choose as they run."""
    (hnswlib,) = (Path(source) for name, source, _ in entries if name.startswith("hnswlib."))
    if newer := newer_instructions(hnswlib):
        advice = "install it again with HNSWLIB_NO_NATIVE=1 and --no-cache-dir"
        raise SystemExit(f"hnswlib was built for this processor ({', '.join(sorted(newer)[:5])}); {advice}")
