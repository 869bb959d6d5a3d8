"""Reads a whole PDF: the words of its pages, and the annotations on them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from khive_desktop.formats.pdf.process import PdfProcess
from khive_desktop.formats.pdf.values import Annotation, PageWords
from khive_desktop.model.errors import InvalidInput

#: A shelf of books has fewer. A small file can repeat one huge page thousands of times.
MOST_CHARACTERS = 50_000_000
MOST_ANNOTATIONS = 20_000


@dataclass
class Reading:
    """`pages` has every page. With a `problem`, those from some point on are empty."""

    pages: list[PageWords] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    problem: str = ""


def read_whole(
    process: PdfProcess, *, with_annotations: bool, progress: Callable[[float], None] = lambda fraction: None
) -> Reading:
    reading = Reading()
    characters = 0
    for run in process.runs_of_pages():
        progress(run.start / process.page_count)
        try:
            if characters > MOST_CHARACTERS or len(reading.annotations) > MOST_ANNOTATIONS:
                raise InvalidInput(f"it has over {MOST_CHARACTERS:,} characters or {MOST_ANNOTATIONS:,} annotations")
            found = process.read(run, with_annotations=with_annotations)
        except InvalidInput as error:
            reading.problem = f"was read only as far as page {run.start - 1}: {error.reason}"
            break
        for words, annotations in found:
            reading.pages.append(words)
            reading.annotations += annotations
            characters += len(words.text)
    reading.pages += [PageWords("", "")] * (process.page_count - len(reading.pages))
    return reading
