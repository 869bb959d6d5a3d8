"""Reads and slims Linux executables and libraries, with binutils."""

import re
import subprocess
from functools import cache
from pathlib import Path

# Every AVX instruction starts with a v. The others are BMI, and what else the first x86-64 processors lacked.
_NEWER_INSTRUCTION = re.compile(
    r"^ *[0-9a-f]+:\t(v\w+|andn|bextr|bls[ir]|blsmsk|bzhi|mulx|pdep|pext|rorx|s[ah][rl]x|lzcnt|popcnt|movbe|crc32)\b",
    re.MULTILINE,
)


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, env={"LC_ALL": "C"}).stdout


def is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


@cache
def _dynamic_section(binary: Path) -> str:
    return _output("readelf", "--dynamic", binary)


def needed_by(binary: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.+)\]", _dynamic_section(binary))


def newer_instructions(binary: Path) -> set[str]:
    """Those that some x86-64 processors do not have."""
    return set(_NEWER_INSTRUCTION.findall(_output("objdump", "--disassemble", "--no-show-raw-insn", binary)))


def strip(binary: Path) -> None:
    # A wheel's builder rewrote the files in and around its ".libs" folder, and strip is known to break those.
    if ".libs" not in binary.parent.name + _dynamic_section(binary):
        _output("strip", "--strip-unneeded", "--remove-section=.comment", binary)


def forget_builders_folders(binary: Path) -> None:
    """A library must not be looked for in a folder of the machine that built it, which anyone may own on another."""
    for tag, search_path in re.findall(r"\((RPATH|RUNPATH)\).*\[(.+)\]", _dynamic_section(binary)):
        kept = ":".join(folder for folder in search_path.split(":") if folder.startswith("$ORIGIN"))
        if kept != search_path:
            change = ["--set-rpath", kept] if kept else ["--remove-rpath"]
            _output("patchelf", *change, *["--force-rpath"] * (tag == "RPATH"), binary)
