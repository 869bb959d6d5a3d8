"""Citations from PDFs that LaTeX typesets. The library holds only two thirds of the works that they may cite.

`python -m benchmarks.citations [FOLDER]` keeps the PDFs in that folder, and takes them from it the next time.
"""

import asyncio
import csv
import html
import random
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.graphs import data_folder
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.boot import boot
from khive_desktop.runtime.registry import Registry
from khive_desktop.store.tables import ENTITIES

BIBTEX_STYLES = ("plain", "alpha", "ieeetr", "acm", "siam", "apalike", "plainnat", "chicago")
#: The last two print no title for an article.
BIBLATEX_STYLES = ("authoryear", "nature", "chem-acs", "phys,articletitle=false")
_CITED = 45


class Paper(NamedTuple):
    style: str
    pdf: Path
    cited: list[str]


def real_library() -> dict[str, str]:
    """Its entries by key, with the names of fields that BibTeX knows too."""
    text = "\n".join(path.read_text("utf-8") for path in sorted((data_folder() / "graphs").glob("*.bib")))
    text = re.sub(r"(?m)^\s*(abstract|file)\s*=.*\n", "", text).replace("journaltitle", "journal")
    text = re.sub(r"\bdate(\s*=\s*\{\d{4})[^}]*", r"year\1", text)
    return {found[1]: found[0] for found in re.finditer(r"(?ms)^@(?!Comment)\w+\{([\w:-]+),.*?^\}", text)}


def database_papers() -> dict[str, str]:
    """Those of DBLP that share their title or their authors with another, such as a conference's and a journal's."""
    with (data_folder() / "duplicates" / "dblp-acm" / "DBLP2.csv").open(encoding="latin-1", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["authors"].strip("? ")]
    alike = defaultdict(list)
    for number, row in enumerate(rows):
        alike[row["title"].casefold()].append(number)
        alike[row["authors"]].append(number)
    entries = {}
    for number in sorted({number for group in alike.values() if len(group) > 1 for number in group}):
        row = {name: re.sub(r"[&%#_$^{}\\~]", " ", html.unescape(value)) for name, value in rows[number].items()}
        fields = {"title": row["title"], "author": row["authors"].replace(", ", " and ")}
        fields |= {"booktitle": row["venue"], "year": row["year"]}
        listed = ",\n".join(f"{name} = {{{value}}}" for name, value in fields.items())
        entries[f"dblp{number}"] = f"@inproceedings{{dblp{number},\n{listed}\n}}"
    return entries


def typeset(job: Path, style: str, columns: str, entries: dict[str, str]) -> None:
    if style in BIBTEX_STYLES:
        package = {"plainnat": r"\usepackage{natbib}", "chicago": r"\usepackage{chicago}"}.get(style, "")
        listing = rf"\bibliographystyle{{{style}}}\bibliography{{{job.name}}}"
    else:
        package = rf"\usepackage[backend=bibtex,style={style}]{{biblatex}}\addbibresource{{{job.name}.bib}}"
        listing = r"\printbibliography"
    job.with_suffix(".bib").write_text("\n\n".join(entries.values()), "utf-8")
    body = r"\section{Introduction} Much has been written of this. \nocite{*}"
    source = rf"\documentclass[{columns}]{{article}}\usepackage{{url}}{package}\begin{{document}}{body}{listing}"
    job.with_suffix(".tex").write_text(source + r"\end{document}", "utf-8")
    latex = ("pdflatex", "-interaction=batchmode")
    # Real entries have faults, past which LaTeX goes on.
    for command in ((*latex, "-draftmode"), ("bibtex",), latex):
        subprocess.run([*command, job.name], cwd=job.parent, capture_output=True, check=False)


def papers(name: str, entries: dict[str, str], folder: Path) -> Iterator[Paper]:
    for number, (style, columns) in enumerate(product(BIBTEX_STYLES + BIBLATEX_STYLES, ("onecolumn", "twocolumn"))):
        cited = random.Random(number).sample(sorted(entries), _CITED)
        job = folder / f"{name}-{number}"
        if not job.with_suffix(".pdf").exists():
            typeset(job, style, columns, {key: entries[key] for key in cited})
        yield Paper(style, job.with_suffix(".pdf"), cited)


def identity(entry: str) -> tuple[str, ...]:
    """A real library has some works twice, and either copy is right."""
    fields = (re.search(rf"(?im)^\s*{name}\s*=(.*)", entry) for name in ("title", "year", "booktitle"))
    return tuple(re.sub(r"\W", "", found[1]).casefold() if found else "" for found in fields)


async def measure(registry: Registry, name: str, entries: dict[str, str], folder: Path) -> list[Figure]:
    held = set(random.Random(0).sample(sorted(entries), 2 * len(entries) // 3))
    (folder / f"{name}.bib").write_text("\n\n".join(entries[key] for key in sorted(held)), "utf-8")
    await registry.dispatch("desktop.import", {"paths": [str(folder / f"{name}.bib")]})
    library = await registry.runtime.store.read(lambda reader: reader.select(ENTITIES, "WHERE kind = 'document'"))
    work_of = {each.id: identity(entries[(each.properties or {})["citation_key"]]) for each in library}
    tallies: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    citing = {}
    for paper in papers(name, entries, folder):
        made = await registry.dispatch("create", {"kind": "document", "name": paper.pdf.stem})
        await registry.dispatch("desktop.attach_files", {"id": made["id"], "paths": [str(paper.pdf)]})
        citing[made["id"]] = paper
    await registry.pdf_index.catch_up()
    suggested = (await registry.dispatch("desktop.suggest_links", {"limit": 2 * _CITED}))["suggestions"]
    for source, paper in citing.items():
        wanted = {identity(entries[key]) for key in paper.cited} & set(work_of.values())
        found = {
            work_of[each["target"]] for each in suggested if (each["source"], each["relation"]) == (source, "cites")
        }
        for tally in (tallies[paper.style], tallies["all"]):
            tally[:] = tally[0] + len(found & wanted), tally[1] + len(found), tally[2] + len(wanted)
    right, given, cited = tallies.pop("all")
    return [
        Figure(f"precision of {given:,} citations", right / given, at_least=0.95),
        Figure("recall", right / cited),
        *(Figure(f"  recall, {style}", tally[0] / tally[2]) for style, tally in tallies.items()),
    ]


def main() -> None:
    if not (shutil.which("pdflatex") and (data_folder() / "graphs").exists()):
        print("\nSkipped citations: they need pdflatex, and the bibliographies under KHIVE_DATA")
        return
    with scratch_folder() as scratch:
        folder = Path(sys.argv[1]) if sys.argv[1:] else scratch
        folder.mkdir(exist_ok=True)
        for name, entries in (("libraries", real_library()), ("look-alikes", database_papers())):
            with boot(None, None, no_embed=True) as registry:
                figures = asyncio.run(measure(registry, name, entries, folder))
            print_table(f"Citations among {len(entries):,} works: {name}", figures)


if __name__ == "__main__":
    main()
