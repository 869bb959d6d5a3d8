"""Reads the plain text that Web of Science exports, whose tags are the headings of its tab-separated table."""

import re

from khive_desktop.formats.references.reference import Reference
from khive_desktop.formats.references.table_columns import WEB_OF_SCIENCE_TAGS
from khive_desktop.formats.references.tables import table_reference
from khive_desktop.formats.references.tagged import Tagged, TaggedFormat

_ONE_A_LINE = frozenset({"AU", "AF", "CA", "BE", "C1", "CR"})


def _reference(tagged: Tagged) -> Reference:
    cells = []
    for tag, value in tagged:
        field = WEB_OF_SCIENCE_TAGS.fields.get(tag.lower(), tag.lower())
        cells.append((field, value.replace("\n", "; " if tag in _ONE_A_LINE else " ")))
    return table_reference(WEB_OF_SCIENCE_TAGS, cells)


WEB_OF_SCIENCE = TaggedFormat(
    # FN, VR and EF begin and end the file.
    line=re.compile(r"(?!FN|VR|EF)([A-Z][A-Z0-9])(?:[ \xa0]|\Z)(.*)"),
    first="PT",
    reference=_reference,
    when_empty='there are no Web of Science records, which start with a line such as "PT J"',
)
read_web_of_science = WEB_OF_SCIENCE.read
