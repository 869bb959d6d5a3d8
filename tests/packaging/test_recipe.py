"""The recipe keeps up with the source and its dependencies."""

import ast
from importlib.metadata import distribution
from pathlib import Path

import contents
import licences
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import khive_desktop

SOURCES = sorted(Path(khive_desktop.__file__).parent.rglob("*.py"))


@pytest.fixture(scope="module")
def imported():
    names = set()
    for node in (node for source in SOURCES for node in ast.walk(ast.parse(source.read_bytes()))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names


def run_time_dependencies():
    seen, waiting = set(), [("khive-desktop", "")]
    while waiting:
        name, extra = waiting.pop()
        for needed in map(Requirement, distribution(name).requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                wanted = {(canonicalize_name(needed.name), each) for each in ("", *needed.extras)}
                waiting += wanted - seen
                seen |= wanted
    return sorted({name for name, _ in seen})


def test_every_dependency_gives_its_licence_and_none_is_the_gpl():
    names = run_time_dependencies()
    assert {"pyside6-essentials", "shiboken6", "llvmlite"} <= set(names)
    for package in map(distribution, names):
        assert f"{package.name} {package.version} (" in licences.package_section(package)


@pytest.mark.parametrize(
    ("licence", "is_refused"),
    [
        ("GPL-2.0-or-later", True),
        ("AGPL-3.0-only", True),
        ("GNU General Public License v2 (GPLv2)", True),
        ("MIT AND (GPL-2.0-only OR GPL-3.0-only)", True),
        ("LGPL-3.0-only OR GPL-2.0-only", False),
        ("GNU Lesser General Public License v3 (LGPLv3)", False),
        ("(MIT OR GPL-2.0-only) AND Zlib", False),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", False),
    ],
)
def test_the_gpl_is_told_from_what_allows_linking(licence, is_refused):
    assert licences.is_gpl_only(licence) == is_refused


def test_only_qt_modules_under_the_lgpl_are_used(imported):
    used = {name.split(".")[1].removeprefix("Qt") for name in imported if name.startswith("PySide6.Qt")}
    assert {"Widgets"} <= used <= set(licences.KNOWN["qt_modules"])


def test_nothing_that_the_source_imports_is_left_out(imported):
    left_out = {
        unused for unused in contents.UNUSED_MODULES for name in imported if f"{name}.".startswith(f"{unused}.")
    }
    assert not left_out


def test_the_files_of_the_kernels_are_found():
    found = contents.kernel_sources(SOURCES)
    assert {"kernels.py", "communities.py"} <= {path.name for path in found}
    assert found <= set(SOURCES)
