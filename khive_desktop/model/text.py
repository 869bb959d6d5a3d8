"""The form in which text is indexed and searched, beyond the stemming that the index does itself."""

import re

from khive_desktop.model.values import normalized

_UNSPACED_SCRIPTS = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uac00-\ud7af\U00020000-\U0002ffff"
UNSPACED = re.compile(f"([{_UNSPACED_SCRIPTS}])")
UNSPACED_RUN = re.compile(f"([{_UNSPACED_SCRIPTS}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SIGN_AFTER_NAME = re.compile(r"(?<=[a-z])(\+\+|#)(?![a-z])")
_SIGN_WORDS = {"++": "plusplus", "#": "sharp"}
_STROKED = str.maketrans("øłđħı", "oldhi")


def folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", normalized(text, "NFKD").casefold())
    return normalized(bare).translate(_STROKED)


def spelled_out(text: str) -> str:
    """Folded, and with `C++` and `C#` made into words that differ from `C`."""
    text = folded(text)
    return _SIGN_AFTER_NAME.sub(lambda sign: _SIGN_WORDS[sign[1]], text) if "+" in text or "#" in text else text


def indexed(text: str) -> str:
    """Each Chinese, Japanese or Korean character is indexed as a word, so a word of any length is a phrase."""
    text = spelled_out(text)
    return text if text.isascii() else UNSPACED.sub(r" \1 ", text)
