"""Splits a long text with SQLite, which needs no lock of the interpreter's and so slows no other thread."""

from contextlib import closing

from khive_desktop.store.connection import connect


def distinct_tokens(text: str) -> list[str]:
    """The pieces between ASCII's spaces and punctuation, with its letters in lower case."""
    with closing(connect(None, None, cache_mib=0)) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, content = '', detail = none, tokenize = 'ascii')")
        db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab(texts, row)")
        db.execute("INSERT INTO texts VALUES (?)", [text])
        joined: str | None = db.execute("SELECT group_concat(term, ' ') FROM tokens").fetchone()[0]
    return joined.split(" ") if joined else []
