"""Parses the TOML of a config file or of rules."""

import re
import tomllib

from khive_desktop.model.values import MAX_NESTING, Json

# The library's time and memory are quadratic in the number of parts that a key has.
_LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_NESTING}}}""")


def parse_toml(text: str) -> Json:
    """Raises `ValueError`, whose text gives the cause."""
    too_deep = ValueError(f"it is nested too deeply, more than {MAX_NESTING} levels")
    if _LONG_KEY.search(text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise ValueError("it holds an integer of more than 64 bits") from None
