"""Which fields BibLaTeX's data model allows in which type of entry."""

#: Heads the fields that have no place in an entry, at the end of its annotation.
OTHER_FIELDS = "Other fields:"

_NAME_LISTS = """
    editor editora editorb editorc translator bookauthor annotator commentator introduction foreword afterword holder
"""
NAME_LISTS = frozenset(_NAME_LISTS.split())

_VERBATIM = frozenset({"doi", "file", "eprint", "pdf", "crossref", "xref", "ids"})

_EVERYWHERE = """
    abstract annotation authortype bookpagination crossref date doi eprint eprintclass eprinttype entrysubtype file ids
    indextitle indexsorttitle isan ismn iswc keywords label langid langidopts library nameaddon options origdate
    origlocation origpublisher origtitle pagination presort shorthand shorthandintro shortjournal shortseries shorttitle
    sortkey sorttitle sortyear url urldate usera userb userc userd usere userf verba verbb verbc xref
    addendum note pubstate subtitle title titleaddon author
"""
_EDITOR = "editor editortype"
_EDITORS = f"{_EDITOR} editora editorb editorc editoratype editorbtype editorctype"
_ISSUE = "issn issue issuetitle issuesubtitle issuetitleaddon language number series volume"
_HELPERS = "annotator commentator origlanguage translator"
_VOLUMES = f"""
    {_EDITORS} {_HELPERS} afterword edition foreword introduction isbn language location number publisher series volume
    volumes
"""
_PART = "chapter eid maintitle mainsubtitle maintitleaddon pages part"
_IN_BOOK = "booktitle booksubtitle booktitleaddon"
_EVENT = "eventdate eventtitle eventtitleaddon venue"
_MEETING = f"{_EDITOR} {_EVENT} isbn language location number organization publisher series volumes"
_PAPER = "chapter eid language location pages pagetotal type"
_MISC = f"{_EDITOR} howpublished language location organization type version"
_OWN = {
    "article": f"{_EDITORS} {_HELPERS} {_ISSUE} eid journaltitle journalsubtitle journaltitleaddon pages version",
    "book collection reference": f"{_VOLUMES} {_PART} pagetotal",
    "mvbook": f"{_VOLUMES} pagetotal",
    "mvcollection mvreference": _VOLUMES,
    "inbook bookinbook suppbook": f"{_VOLUMES} {_PART} {_IN_BOOK} bookauthor",
    "incollection suppcollection inreference": f"{_VOLUMES} {_PART} {_IN_BOOK}",
    "booklet": f"{_EDITOR} {_PAPER} howpublished",
    "dataset": f"{_EDITOR} edition language location number organization publisher series type version",
    "manual": f"{_EDITOR} {_PAPER} edition isbn number organization publisher series version",
    "misc software": _MISC,
    "online": f"{_EDITOR} language organization version",
    "patent": "holder location number type version",
    "periodical": f"{_EDITORS} {_ISSUE}",
    "mvproceedings": f"{_MEETING} pagetotal",
    "proceedings": f"{_MEETING} {_PART} pagetotal volume",
    "inproceedings": f"{_MEETING} {_PART} {_IN_BOOK} volume",
    "report": f"{_PAPER} institution isrn number version",
    "thesis": f"{_PAPER} institution",
    "unpublished": f"{_EVENT} howpublished language location type",
}
_FIELDS = {name: frozenset(f"{_EVERYWHERE} {own}".split()) for names, own in _OWN.items() for name in names.split()}


def fields_of(entry_type: str) -> frozenset[str]:
    """The model lists no fields for types such as `video`, which the standard styles treat as `misc`."""
    return _FIELDS.get("article" if entry_type in ("review", "suppperiodical") else entry_type, _FIELDS["misc"])


def is_verbatim(field: str) -> bool:
    return field in _VERBATIM or "url" in field
