"""A generated Zotero library, and then the store that holds it: `python -m benchmarks.zotero [ITEMS [MIB OF PDFS]]`.

It needs five times the PDFs' size free on the disk of the temporary folder.
"""

import asyncio
import random
import resource
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measuring import cost, in_a_process, memory_mib, until
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.backups import AutomaticBackups
from khive_desktop.host.boot import boot
from khive_desktop.store import copying, file
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import automatic_backups
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.tables import ATTACHMENTS
from tests.packs.client import Client
from tests.zotero_folder import Zotero

# Above the 64 MiB that another attachment may have.
_SCANNED_BOOK_MIB = 80


def _pdf(scan: bytes) -> bytes:
    """One empty page, with a stream that stands for its pictures."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]>>",
        b"<</Length %d>>stream\n%s\nendstream" % (len(scan), scan),
    ]
    content, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return content + table + b"trailer<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(content)


def write_library(folder: Path, items: int, mib: int) -> None:
    """Each item has three authors and an abstract. Every fourth has a PDF with four highlights, and a note."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioulnrstdkmpb", k=chance.randint(4, 9))) for _ in range(20_000)]
    noise = chance.randbytes(max(mib - _SCANNED_BOOK_MIB, 0) * 2**20 * 4 // items)

    def text(count: int) -> str:
        return " ".join(chance.choices(words, k=count)).capitalize()

    zotero = Zotero(folder)
    zotero.db.execute("BEGIN")
    people = [f"{text(1)}, {text(1)}" for _ in range(2 * items)]
    for number in range(items):
        fields = {"abstractNote": text(150), "DOI": f"10.1000/{number}", "date": f"{1980 + number % 45}-00-00"}
        fields |= {
            "publicationTitle": words[number % 300],
            "volume": str(number % 90),
            "pages": f"{number}-{number + 9}",
        }
        item = zotero.item(text(9), *chance.sample(people, 3), tags=chance.sample(words[:500], 3), **fields)
        if number % 4 == 0:
            scan = noise + b"%d" % number if number else chance.randbytes(min(mib, _SCANNED_BOOK_MIB) * 2**20)
            attachment = zotero.stored(item, f"{number}.pdf", _pdf(scan))
            zotero.note(item, f"<p>{text(60)}</p>")
            for _ in range(4):
                zotero.annotation(attachment, text(25))
    zotero.db.execute("COMMIT")


def _peak_mib() -> float:
    return max(memory_mib(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)


def _plain_copy(source: Path) -> float:
    """Seconds to copy these files into one, and to sync it."""
    target = source.with_name("plain")

    def copy() -> None:
        with target.open("wb") as written:
            for path in source.rglob("*.pdf") if source.is_dir() else [source]:
                with path.open("rb") as read:
                    shutil.copyfileobj(read, written)
        copying.sync(target)

    seconds, _ = cost(copy)
    target.unlink()
    return seconds


def following(store: Path, key: StoreKey, folder: Path) -> list[Figure]:
    with Client(store, key, no_embed=True) as kg:
        preview, _ = cost(lambda: kg("desktop.watch_library", path=str(folder), dry_run=True))
        first, _ = cost(lambda: kg("desktop.watch_library", path=str(folder)))
        library = kg("desktop.libraries")["libraries"][0]["id"]
        unchanged, _ = cost(lambda: kg("desktop.compare_library", id=library))
        Zotero(folder).set(1, title="Another title")
        began = time.perf_counter()
        report = kg("desktop.compare_library", id=library)
        changed = time.perf_counter() - began
        assert report["items"]["updated"] == 1, report
    return [
        Figure("the preview", preview, "s"),
        Figure("the first reading", first, "s"),
        Figure("  a plain synced copy of the PDFs", _plain_copy(folder), "s"),
        Figure("a reading with no change", unchanged, "s"),
        Figure("with one item changed", changed, "s"),
        Figure("  against the first reading", changed / first, "times", at_most=0.2),
        Figure("  PDFs opened", report["copied"]["pdfs"], at_most=0),
        Figure("peak memory of any process", _peak_mib(), "MiB", at_most=700),
    ]


async def _quit_during_a_backup(store: Path, key: StoreKey, stage: str) -> float:
    stages: set[str] = set()
    registry = boot(store, key, no_embed=True)
    await registry.dispatch("create", {"items": [{"kind": "concept", "name": f"{stage} {n}"} for n in range(100)]})
    automatic = AutomaticBackups(registry)
    backing_up = asyncio.ensure_future(automatic.back_up_now(lambda now, part: stages.add(now)))
    await until(lambda: stage in stages or backing_up.done())
    began = time.perf_counter()
    await automatic.stop()
    await asyncio.to_thread(registry.close)
    await automatic.finish()
    return time.perf_counter() - began


def backing_up(store: Path, key: StoreKey) -> list[Figure]:
    Policy.load().model_copy(update={"automatic": True}).save()
    quits = [asyncio.run(_quit_during_a_backup(store, key, stage)) for stage in ("Copying", "Checking")]
    backup, _ = cost(lambda: back_up(store, key))
    for each in automatic_backups(store):
        each.path.unlink()
    return [
        Figure("the store", store.stat().st_size / 2**20, "MiB"),
        Figure("a plain synced copy", _plain_copy(store), "s"),
        Figure("a verified backup", backup, "s"),
        Figure("closing while one is copied", quits[0], "s"),
        Figure("closing while one is checked", quits[1], "s"),
        Figure("  the longer, against a backup", max(quits) / backup, "times", at_most=0.1),
    ]


def exporting(store: Path, key: StoreKey) -> list[Figure]:
    export, other = store.with_name("all.zip"), store.with_name("other.khive")
    with Client(store, key, no_embed=True) as kg:
        writing, _ = cost(lambda: kg("desktop.export", path=str(export), format="complete"))
        held = kg.read(lambda reader: {row.content_ref for row in reader.scan(ATTACHMENTS)})
    with Client(other, file.create(other, "bench"), no_embed=True) as kg:
        reading, _ = cost(lambda: kg.take(export))
        assert kg.read(lambda reader: {row.content_ref for row in reader.scan(ATTACHMENTS)}) == held
    return [
        Figure("writing it", writing, "s"),
        Figure("importing it into another store", reading, "s"),
        Figure("peak memory of any process", _peak_mib(), "MiB", at_most=700),
    ]


def main(arguments: Sequence[str] = ()) -> None:
    items, mib = map(int, [*arguments, *("10000", "500")[len(arguments) :]])
    with scratch_folder() as folder:
        in_a_process(write_library, library := folder / "Zotero", items, mib)
        key = file.create(store := folder / "bench.khive", "bench")
        print_table(f"{items:,} items with {mib:,} MiB of PDFs", in_a_process(following, store, key, library))
        shutil.rmtree(library)
        print_table("Backups of that store", in_a_process(backing_up, store, key))
        print_table("Its complete export", in_a_process(exporting, store, key))


if __name__ == "__main__":
    main(sys.argv[1:])
