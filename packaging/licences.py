"""Gathers the licences of what is really in the bundle, and refuses what may not be there."""

import json
import re
import sysconfig
import tomllib
from collections.abc import Iterable, Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path, PurePath
from typing import Any

from binaries import needed_by
from contents import Entry

_HERE = Path(__file__).parent
KNOWN = tomllib.loads((_HERE / "licences.toml").read_text(encoding="utf-8"))
_TEXT_FOLDERS = (_HERE / "texts", Path("/usr/share/common-licenses"))
_LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|notice)(?!.*\.pyc?$)")
_GPL = re.compile(r"(?<![A-Z])A?GPL|GNU (Affero )?General Public")
_OURS = "khive-desktop"


def is_gpl_only(licence: str) -> bool:
    """`licence` is an SPDX expression or a name. One with an exception for linking, or another choice, is not."""
    while inner := re.search(r"\(([^()]*)\)", licence):
        licence = licence.replace(inner[0], "GPL" if is_gpl_only(inner[1]) else "other")
    return all(
        any(_GPL.search(part) and "exception" not in part for part in choice.split(" AND "))
        for choice in licence.split(" OR ")
    )


def _licence_of(package: Distribution) -> str:
    about = package.metadata
    classifiers = [line.split(" :: ")[-1] for line in about.get_all("Classifier", []) if line.startswith("License ::")]
    stated = KNOWN["packages"].get(package.name, {}).get("licence") or about.get("License-Expression")
    return str(stated or " OR ".join(classifiers) or about.get("License", "").partition("\n")[0])


def _crates_in(package: Distribution) -> dict[str, str]:
    """The Rust libraries compiled into a wheel, with their licences, as its bill of materials gives them."""
    return {
        f"{part['name']} {part['version']}": " AND ".join(map(_licence_named, part.get("licenses", [])))
        for file in package.files or ()
        if file.name.endswith(".cyclonedx.json")
        for part in json.loads(file.read_text(encoding="utf-8")).get("components", [])
    }


def _licence_named(stated: dict[str, Any]) -> str:
    return str(stated.get("expression") or stated["license"].get("id") or stated["license"]["name"])


def _packages_of(sources: Iterable[str]) -> set[Distribution]:
    site = Path(sysconfig.get_path("platlib"))
    owners = {site / file: package for package in distributions(path=[str(site)]) for file in package.files or ()}
    installed = {Path(source) for source in sources if Path(source).is_relative_to(site)}
    if strays := installed - owners.keys():
        raise SystemExit(f"no package owns {min(strays)}, so its licence is unknown")
    return {owners[source] for source in installed}


def check_libraries(binaries: Sequence[Path]) -> None:
    """By lists of what is allowed, so that a new library stops the build until somebody has read its licence."""
    inside = {binary.name for binary in binaries}
    for binary in binaries:
        module = re.match(r"libQt6(\w+)\.so", binary.name)
        if module and module[1] not in KNOWN["qt_modules"]:
            raise SystemExit(f"{binary.name} is not among the LGPL modules of Qt in licences.toml")
        for library in set(needed_by(binary)) - inside:
            if not any(re.match(rf"(lib)?{re.escape(name)}[-.]", library) for name in KNOWN["system_libraries"]):
                raise SystemExit(f"{binary.name} needs {library}, which is not allowed by licences.toml")


def section(title: str, *parts: str) -> str:
    return "\n\n".join((f"{'=' * 79}\n{title}\n{'=' * 79}", *filter(None, (part.strip("\n") for part in parts))))


def _is_declared(file: PurePath) -> bool:
    """Whether its package lists it among its licences, whatever it is called."""
    return file.parts[0].endswith(".dist-info") and file.parts[1] == "licenses"


def package_section(package: Distribution) -> str:
    licence, crates = _licence_of(package), _crates_in(package)
    known = KNOWN["packages"].get(package.name, {})
    for name, terms in {package.name: licence, **crates}.items():
        if is_gpl_only(terms):
            raise SystemExit(f"{name} is under {terms}, and cannot be part of this program")
    files = [file for file in package.files or () if _LICENCE_FILE.search(file.name) or _is_declared(file)]
    if not licence or not (files or known):
        raise SystemExit(f"{package.name} does not state its licence: add it to licences.toml")
    texts = dict.fromkeys(Path(str(file.locate())).read_text(encoding="utf-8", errors="replace") for file in files)
    listed = "".join(f"\n  {name}: {terms or 'as above'}" for name, terms in sorted(crates.items()))
    title = f"{package.name} {package.version} ({licence})"
    return section(title, known.get("notice", ""), *texts, listed and f"It is built with these libraries:{listed}")


def notices(python_licence: Path, packages: Iterable[Distribution], others: Iterable[str] = ()) -> str:
    """The whole text. `others` are sections of their own."""
    python = f"Python {sysconfig.get_python_version()} (PSF-2.0)"
    theirs = sorted((package for package in packages if package.name != _OURS), key=lambda each: each.name.lower())
    sections = [
        KNOWN["introduction"].strip(),
        section(python, KNOWN["python"], python_licence.read_text(encoding="utf-8")),
        section("The model all-MiniLM-L6-v2 (Apache-2.0)", KNOWN["model"]),
        *map(package_section, theirs),
        *others,
    ]
    for name in KNOWN["texts"]:
        text = next(folder / name for folder in _TEXT_FOLDERS if (folder / name).is_file())
        sections.append(section(f"The text of {name}", text.read_text(encoding="utf-8")))
    return "\n\n\n".join(sections) + "\n"


def gather(entries: Sequence[Entry]) -> str:
    """For what PyInstaller has found."""
    check_libraries([Path(source) for _, source, kind in entries if kind in ("BINARY", "EXTENSION")])
    packages = _packages_of(source for _, source, _ in entries if source)
    return notices(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), packages)
