"""What each program heads the columns of its table of references."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.formats.records import ReadOptions

_WORD = re.compile(r"\w+")
_LEAST_MARKS = 2


class Exporter(NamedTuple):
    """Users choose which columns to export, so a table is told by its title's column and any two `marks`."""

    name: str
    marks: frozenset[str]
    fields: dict[str, str]

    def field_of(self, heading: str, options: ReadOptions) -> str:
        """Nothing for a column that is left out."""
        name = _plain(heading)
        field = self.fields.get(name, name)
        is_left_out = name in map(_plain, options.ignore_columns) and field != "title"
        return "" if is_left_out else field


def _plain(heading: str) -> str:
    return "_".join(_WORD.findall(heading.lower()))


def _exporter(name: str, marks: str, fields: str) -> Exporter:
    return Exporter(name, frozenset(marks.split()), dict(pair.split(":") for pair in fields.split()))


WEB_OF_SCIENCE_TAGS = _exporter(
    "Web of Science",
    marks="pt au af so py ut",
    fields="""
        ut:key ti:title au:author af:full_author ca:group_author be:editor so:container se:series la:language
        dt:document_type ct:eventtitle cy:conference_date cl:event_place de:keywords id:keywords_plus ab:abstract
        c1:addresses c3:affiliations rp:reprint_addresses em:email_addresses ri:researcher_ids oi:orcids fu:funding_orgs
        fx:funding_text cr:cited_references nr:cited_reference_count tc:times_cited z9:times_cited_all_databases
        pu:publisher pi:location pa:publisher_address sn:issn ei:eissn bn:isbn j9:journal_abbreviation ji:shortjournal
        pd:date py:year vl:volume is:number bp:first_page ep:last_page ar:eid di:doi dl:doi_link d2:book_doi
        ea:early_access_date pg:number_of_pages wc:wos_categories sc:research_areas pm:pmid oa:open_access
        da:date_of_export pt:publication_type
    """,
)
_EXPORTERS = (
    _exporter(
        "Zotero",
        marks="item_type publication_title abstract_note manual_tags library_catalog publication_year",
        fields="""
            title:title authors:author item_type:document_type publication_year:year publication_title:container
            abstract_note:abstract access_date:urldate num_pages:pagetotal issue:number
            number_of_volumes:volumes journal_abbreviation:shortjournal short_title:shorttitle place:location
            call_number:library extra:note notes:annotation file_attachments:file manual_tags:keywords
            automatic_tags:keywords book_author:bookauthor conference_name:eventtitle
        """,
    ),
    _exporter(
        "Scopus",
        marks="authors source_title eid author_s_id author_full_names cited_by page_start art_no index_keywords",
        fields="""
            title:title eid:key authors:author author_full_names:full_author source_title:container issue:number
            art_no:eid page_start:first_page page_end:last_page link:url author_keywords:keywords editors:editor
            conference_name:eventtitle conference_location:event_place pubmed_id:pmid source:database
            language_of_original_document:language abbreviated_source_title:shortjournal references:cited_references
        """,
    ),
    _exporter(
        "PubMed",
        marks="pmid journal_book first_author nihms_id",
        fields="title:title authors:author journal_book:container publication_year:year first_author:",
    ),
    _exporter(
        "IEEE Xplore",
        marks="authors publication_title author_affiliations ieee_terms document_identifier pdf_link",
        fields="""
            document_title:title authors:author publication_title:container publication_year:year issue:number
            start_page:first_page end_page:last_page isbns:isbn pdf_link:url author_keywords:keywords
            document_identifier:document_type author_affiliations:affiliations
        """,
    ),
    _exporter(
        "Web of Science",
        marks="source_title author_full_names publication_type ut_unique_wos_id keywords_plus publication_year",
        fields="""
            article_title:title ut_unique_wos_id:key authors:author author_full_names:full_author
            group_authors:group_author book_editors:editor source_title:container book_series_title:series
            conference_title:eventtitle conference_location:event_place author_keywords:keywords publisher_city:location
            journal_iso_abbreviation:shortjournal publication_date:date publication_year:year issue:number
            start_page:first_page end_page:last_page article_number:eid pubmed_id:pmid web_of_science_record:
        """,
    ),
    WEB_OF_SCIENCE_TAGS,
)


def exporter_of(header: Sequence[str]) -> Exporter | None:
    """A table that has a `name` or a `kind` is somebody's own, such as our export of papers."""
    names = set(map(_plain, header))
    if names & {"name", "kind"}:
        return None
    titled = (each for each in _EXPORTERS if any(each.fields.get(name) == "title" for name in names))
    best = max(titled, key=lambda each: len(each.marks & names), default=None)
    return best if best and len(best.marks & names) >= _LEAST_MARKS else None
