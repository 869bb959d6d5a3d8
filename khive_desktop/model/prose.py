"""What search takes for text. Changing it needs a migration that reindexes."""

import re

_FILE_TYPES = "pdf|epub|djvu|html?|md|txt|docx?|odt|rtf|pptx?|xlsx?|csv|bib|png|jpe?g|gif|svg|webp|mp[34]|m4a|zip"
# In an embed, Obsidian's own too.
_EMBEDDED_TYPES = f"{_FILE_TYPES}|base|canvas"
_FILE_NAME_END = re.compile(rf"\w\.(?:{_FILE_TYPES})(?::[\w/ +-]*)?$", re.IGNORECASE)
_FROM_THE_ROOT = re.compile(r"(?:~?/[^/\s][^/]*/|[a-z]\\?:[\\/]|\\\\\w|file:/)", re.IGNORECASE)
_LONGEST_PATHS = 4000
# Code is matched only to be passed over. No part runs past the next of its own start, so the time is linear.
_NO_PROSE = re.compile(
    rf"""(?P<code>^[ \t>]*(?P<fence>```|~~~)[^`\n]*$.*?(?:^[ \t>]*(?P=fence)|\Z) | ``[^\n]{{1,200}}?`` | `[^`\n]+`)
    | %%.*?%% | <!--(?:(?!<!--).)*?--> | ^(?:%%|<!--).*
    | !\[\[[^\[\]\n]*\.(?:{_EMBEDDED_TYPES})(?:[\#|\\][^\[\]\n]*)?\]\]
    | (?<=\[\[)[^\[\]|\#\n]*/
    | (?<=\]\()(?!https?:|mailto:)[^()\n]+(?=\))""",
    re.MULTILINE | re.DOTALL | re.VERBOSE | re.IGNORECASE,
)


def is_file_path(value: str) -> bool:
    """Also as reference managers write one: `Full Text:files/12/paper.pdf:application/pdf`. A web address is none."""
    if "." not in value and "/" not in value and "\\" not in value:
        return False
    if len(value) > _LONGEST_PATHS or "\n" in value or "http://" in value or "https://" in value:
        return False
    if _FROM_THE_ROOT.match(value):
        return True
    return bool(_FILE_NAME_END.search(value)) and (" " not in value or any(sign in value for sign in "/\\:"))


def page_prose(markdown: str) -> str:
    """Without its comments, and without the paths in its links and embeds."""
    return _NO_PROSE.sub(lambda found: found["code"] or "", markdown)
