# PyInstaller's recipe. It freezes the khive_desktop that is installed beside PyInstaller, into one folder.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

sys.path.append(SPECPATH)

import binaries
import contents
import licences

import khive_desktop
from khive_desktop.search import models

NAME = "khive-desktop"
PACKAGE = Path(khive_desktop.__file__).parent


def module_name(source):
    return ".".join(source.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


model = Path(workpath).parent / models.DEFAULT
if not models.is_whole(model):
    models.download(model, lambda fraction: None)

sources = sorted(PACKAGE.rglob("*.py"))
found = Analysis(
    [str(Path(SPECPATH, "launcher.py"))],
    hiddenimports=[*map(module_name, sources), "ziamath.fonts", "ziafont.fonts"],
    excludes=contents.UNUSED_MODULES,
    datas=[
        *collect_data_files("khive_desktop"),
        # The maths font, and the table of LaTeX's symbols.
        *(each for name in ("ziamath", "ziafont", "latex2mathml") for each in collect_data_files(name)),
        *copy_metadata("latex2mathml"),
        *copy_metadata(NAME),
        (model, str(models.BUNDLED.relative_to(PACKAGE.parent))),
    ],
    module_collection_mode={
        # The help of a verb's parameters is read from their source.
        "khive_desktop": "pyz+py",
        # numba finds what it compiled before by the path of a kernel's source file.
        **{module_name(source): "py" for source in contents.kernel_sources(sources)},
    },
)
scripts = [script for script in found.scripts if script[0] not in contents.UNUSED_START_HOOKS]
files = contents.used([*found.binaries, *found.datas])
contents.check_runs_on_any_processor(files)

notices = Path(workpath, "licences.txt")
notices.write_text(licences.gather([*scripts, *found.pure, *files]), encoding="utf-8")
files.append((f"khive_desktop/resources/{notices.name}", str(notices), "DATA"))

program = EXE(PYZ(found.pure), scripts, exclude_binaries=True, name=NAME)
folder = COLLECT(program, files, name=NAME)
for binary in filter(binaries.is_binary, Path(folder.name, "_internal").rglob("*")):
    binaries.strip(binary)
    binaries.forget_builders_folders(binary)
