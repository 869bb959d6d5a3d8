"""However a word is written, it is found and lit up."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.model.text import FoldedText, folded, indexed, words_of
from khive_desktop.search.excerpts import excerpt
from khive_desktop.search.text import words
from khive_desktop.store import cells
from tests.packs.client import Client

# A text, what is typed, and what is then lit up.
CASES = [
    ("🧠Brainstorming today", "brainstorming", "Brainstorming"),
    ("🩷Valentine", "valentine", "Valentine"),
    ("👍🏽approved", "👍", "👍🏽"),
    ("✔️finished", "finished", "finished"),
    ("trip 🇩🇪", "🇩🇪", "🇩🇪"),
    ("voyage 🇩🇰", "🇩🇰", "🇩🇰"),
    ("co\u00adop\u00aderation", "cooperation", "co\u00adop\u00aderation"),
    ("photosynthesis", "photo\u00adsynthesis", "photosynthesis"),
    ("water\u200bmelon", "watermelon", "water\u200bmelon"),
    ("north\u200bharbour", "harbour", "harbour"),
    ("\u202bquar\u2060tz\u202c", "quartz", "quar\u2060tz\u202c"),
    ("Kevlar™ vests", "kevlar", "Kevlar™"),
    ("as reported¹²", "reported", "reported¹²"),
    ("high CO₂", "co2", "CO₂"),
    ("die Hauptstraße", "HAUPTSTRASSE", "Hauptstraße"),
    ("an ofﬁce", "office", "ofﬁce"),
    ("𝐛𝐨𝐥𝐝 claims", "bold", "𝐛𝐨𝐥𝐝"),
    ("שָׁלוֹם עֲלֵיכֶם", "שלום", "שָׁלוֹם"),
    ("בֵּית־סֵפֶר", "ספר", "סֵפֶר"),
    ("كَتَبَ الولد", "كتب", "كَتَبَ"),
    ("جمـــيل", "جَمِيل", "جمـــيل"),
    ("می\u200cخواهم", "ميخواهم", "می\u200cخواهم"),
    ("عام ١٩٨٤", "1984", "١٩٨٤"),
    ("ᾠδή", "ΩΙΔΗ", "ᾠδή"),
    ("мо\u0301ре", "море", "мо\u0301ре"),
    ("यह किताब है।", "किताब", "किताब"),
    ("कुतुब मीनार", "कुतुब", "कुतुब"),
    ("ภาษาไทยง่าย", "ไทย", "ไทย"),
    ("ฉันดื่มน้ำทุกวัน", "น้ำ", "น้ำ"),
    ("ຂ້ອຍຮັກພາສາລາວ", "ພາສາ", "ພາສາ"),
    ("ខ្ញុំ\u200bស្រលាញ់ភាសាខ្មែរ", "ភាសា", "ភាសា"),
    ("မြန်မာစာပေ", "စာပေ", "စာပေ"),
    ("བོད་སྐད་ཡིག", "སྐད", "སྐད"),
    ("我们研究潮汐现象", "潮汐", "潮汐"),
    ("時々ｶﾞｲﾄﾞを読む", "ガイド", "ｶﾞｲﾄﾞ"),
    ("葛\U000e0100飾区", "葛飾", "葛\U000e0100飾"),
    ("학교에서", "학교", "학교"),
]


@pytest.fixture(scope="module")
def library():
    with Client() as kg:
        for text, _, _ in CASES:
            kg("create", kind="observation", content=text)
            kg("memory.remember", content=text)
        yield kg


@pytest.mark.parametrize(("text", "typed", "lit"), CASES)
def test_a_word_finds_its_text_and_no_other(library, text, typed, lit):
    assert [hit["snippet"] for hit in library.search(kind="observation", query=typed)] == [text]
    assert library.read(lambda reader: len(cells.seqs_holding(reader, typed, of_edges=False))) == 1
    if typed.isalpha():
        assert [memory["content"] for memory in library("memory.recall", query=typed)] == [text]


@pytest.mark.parametrize(("text", "typed", "lit"), CASES)
def test_it_is_lit_up_far_into_a_text(text, typed, lit):
    found = excerpt("Größe ﬁ x\u00ady. " * 100 + text, words(typed))
    assert [found.text[start:end] for start, end in found.spans] == [lit]


@pytest.mark.parametrize("typed", ["brainstorming", "cooperation", "שלום", "كتب", "ไทย"])
def test_the_page_that_was_hard_to_find(kg, typed):
    kg("desktop.import_folder", path=str(Path(__file__).parents[1] / "awkward" / "hard-to-find"))
    assert [hit["title"] for hit in kg.search(kind="note", query=typed)] == ["Ideas"]


@given(st.text())
def test_a_query_has_the_words_of_the_index(text):
    assert "".join(words_of(text)) == "".join(c for c in indexed(text) if c.isalnum() or not c.isascii())
    assert folded(text.casefold()) == folded(text) or "\u0345" in text


@given(st.text(), st.text())
def test_a_place_in_the_folded_text_leads_back(before, after):
    text = f"{before} <Mar\u00adké> {after}"
    assert "Mar\u00adké" in [text[start:end] for start, end in FoldedText(text).find_all("marke")]
