"""The types of work, as each format calls them."""

from typing import NamedTuple

from khive_desktop.model.values import normalized


class WorkType(NamedTuple):
    csl: str
    biblatex: str
    ris: str


# Where several rows share a word, the first is what that word means.
_TABLE = """
    article-journal         article        JOUR
    article-magazine        article        MGZN
    article-newspaper       article        NEWS
    book                    book           BOOK
    book                    collection     EDBOOK
    book                    proceedings    CONF
    book                    mvbook         BOOK
    book                    mvcollection   EDBOOK
    book                    mvproceedings  CONF
    book                    reference      BOOK
    book                    mvreference    BOOK
    book                    manual         BOOK
    chapter                 incollection   CHAP
    chapter                 inbook         CHAP
    chapter                 bookinbook     CHAP
    chapter                 suppbook       CHAP
    chapter                 suppcollection CHAP
    paper-conference        inproceedings  CPAPER
    entry-encyclopedia      inreference    ENCYC
    entry-dictionary        inreference    DICT
    entry                   inreference    ENCYC
    thesis                  thesis         THES
    report                  report         RPRT
    webpage                 online         ELEC
    post-weblog             online         BLOG
    post                    online         ICOMM
    document                misc           GEN
    article                 misc           GEN
    manuscript              unpublished    UNPB
    speech                  unpublished    SLIDE
    pamphlet                booklet        PAMP
    patent                  patent         PAT
    dataset                 dataset        DATA
    software                software       COMP
    periodical              periodical     JFULL
    article-journal         suppperiodical JOUR
    standard                standard       STAND
    review                  review         JOUR
    review-book             review         JOUR
    motion_picture          movie          MPCT
    motion_picture          video          VIDEO
    broadcast               video          VIDEO
    song                    audio          SOUND
    song                    music          SOUND
    musical_score           music          MUSIC
    graphic                 artwork        ART
    figure                  image          FIGURE
    performance             performance    GEN
    personal_communication  letter         PCOMM
    legal_case              jurisdiction   CASE
    legislation             legislation    STAT
    bill                    legislation    BILL
    regulation              legislation    LEGAL
    hearing                 jurisdiction   HEAR
    treaty                  legal          GEN
    book                    commentary     BOOK
    classic                 book           CLSWK
    map                     misc           MAP
    interview               misc           GEN
    event                   misc           GEN
    collection              misc           GEN
"""
_TYPES = [WorkType(*line.split()) for line in _TABLE.strip().splitlines()]
_BY_CSL = {each.csl: each for each in reversed(_TYPES)}
_BY_BIBLATEX = {each.biblatex: each for each in reversed(_TYPES)}
_BY_RIS = {each.ris: each for each in reversed(_TYPES)}

#: BibTeX's older types, each with BibLaTeX's and the `type` field that it implies.
OLDER_TYPES = {
    "conference": ("inproceedings", ""),
    "electronic": ("online", ""),
    "www": ("online", ""),
    "phdthesis": ("thesis", "phdthesis"),
    "mastersthesis": ("thesis", "mathesis"),
    "techreport": ("report", "techreport"),
}
_OTHER_RIS = {
    "EJOUR": "JOUR",
    "ABST": "JOUR",
    "INPR": "JOUR",
    "EBOOK": "BOOK",
    "SER": "BOOK",
    "ECHAP": "CHAP",
    "WEB": "ELEC",
    "MANSCPT": "UNPB",
    "GOVDOC": "RPRT",
    "DBASE": "DATA",
    "AGGR": "DATA",
    "ADVS": "VIDEO",
    "CHART": "FIGURE",
}
# What Zotero and the databases say, in lower case and without spaces. The first that a text holds counts.
_DATABASE_WORDS = """
    booksection:chapter chapter:chapter bookreview:article-journal conference:paper-conference
    proceeding:paper-conference congress:paper-conference magazine:article-magazine newspaper:article-newspaper
    encyclopedia:entry-encyclopedia dictionary:entry-dictionary preprint:document journal:article-journal
    article:article-journal review:article-journal editorial:article-journal erratum:article-journal
    correction:article-journal survey:article-journal datapaper:article-journal abstract:article-journal
    book:book thesis:thesis dissertation:thesis report:report blog:post-weblog forum:post webpage:webpage
    computerprogram:software standard:standard film:motion_picture video:motion_picture broadcast:broadcast
    podcast:broadcast audio:song artwork:graphic presentation:speech statute:legislation case:legal_case
    letter:personal_communication email:personal_communication message:personal_communication
"""
_CSL_OF_WORD = dict(pair.split(":") for pair in _DATABASE_WORDS.split())


def work_type(entry_type: str, subtype: str = "", *, is_csl: bool = False) -> WorkType:
    """Of a word of BibTeX, BibLaTeX or CSL. `is_csl` settles "article", which in CSL is not in a journal."""
    word = entry_type.strip().lower()
    word = OLDER_TYPES.get(word, (word,))[0]
    found = (None if is_csl else _BY_BIBLATEX.get(word)) or _BY_CSL.get(word) or _BY_BIBLATEX.get(word)
    # Mendeley makes up types such as `book_section` and `web_page`.
    found = found or _of_database(word.replace("_", "")) or _BY_BIBLATEX["misc"]
    finer = _BY_CSL.get(subtype) or _BY_CSL.get(f"article-{subtype}")
    return finer if finer and found.biblatex in (finer.biblatex, "misc") else found


def biblatex_subtype(kind: WorkType) -> str:
    """What tells a type from others that BibLaTeX has one word for."""
    return "" if _BY_BIBLATEX[kind.biblatex].csl == kind.csl else kind.csl.removeprefix("article-")


def entry_type_of_ris(word: str) -> str:
    word = word.strip().upper()
    return _entry_type(_BY_RIS.get(_OTHER_RIS.get(word, word), _BY_RIS["GEN"]))


def entry_type_of_database(words: str) -> str | None:
    found = _of_database(words)
    return _entry_type(found) if found else None


def _of_database(words: str) -> WorkType | None:
    said = "".join(normalized(words, "NFKC").lower().split())
    csl = next((csl for word, csl in _CSL_OF_WORD.items() if word in said), said)
    return _BY_CSL.get(csl)


def _entry_type(kind: WorkType) -> str:
    """BibLaTeX's word, unless only CSL's says it all."""
    return kind.csl if biblatex_subtype(kind) else kind.biblatex
