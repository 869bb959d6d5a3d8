"""Damages valid samples: as bytes, as text split into tokens, as JSON values and as the members of a ZIP file."""

import copy
import gzip
import io
import json
import re
import zipfile
from functools import reduce


def nested(levels, key=None):
    return reduce(lambda inner, _: {key: inner} if key else [inner], range(levels), 1)


NO_SUCH_ID = "00000000-0000-4000-8000-000000000000"
# None of these is an address or leads out of a folder, since a verb may take one for a path.
TEXTS = [
    *(
        "",
        " ",
        "\0",
        "a\0b",
        "\ud800",
        "\n",
        "a\r\nb",
        "\x0b\x1f",
        "\x85\u2028",
        "\ufeff",
        "\uffff",
        "\u202e",
        "\u0301",
    ),
    *(
        "İß",
        "😀",
        "漢字",
        "²",
        "٣",
        "'",
        '"',
        "\\",
        "%",
        "_",
        "*",
        "$",
        "a.b",
        'a"b',
        "[",
        "{}",
        "[[x]]",
        "<b>&",
        "=1+1",
    ),
    *("-", "-1", "0", "NaN", "inf", "1e999", "9" * 19, "9" * 5000, "x" * 600, "é" * 300, "null", "true", "NEAR(", "OR"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01", "9999-12-31", "2026-02-30", "00000000"),
    *("khive:secret_gate", "labels", "originals", "source_id", "from_page", "person", "workspace", "task", NO_SUCH_ID),
]
NUMBERS = [0, 1, -1, 2, 1000, 2**31, 2**53 + 1, 2**63 - 1, -(2**63), 2**63, 10**400]
FRACTIONS = [0.0, -0.0, 0.5, 1.0, 1.5, -0.5, 5e-324, 1e308, -1e308, float("nan"), float("inf")]
SHAPES = [None, True, False, [], {}, [None], [[]], [{}], [1], [""], {"": ""}, {"a": None}]
DEEP = [nested(levels, key) for levels in (58, 61, 62, 63, 64, 65, 200) for key in (None, "a")]

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)


def odd_value(rng):
    return copy.deepcopy(rng.choice(rng.choice([TEXTS, TEXTS, NUMBERS, FRACTIONS, SHAPES, SHAPES, DEEP])))


def encoded(text):
    return text.encode(errors="surrogatepass")


def damaged_bytes(rng, content):
    if rng.random() < 0.05:
        return rng.randbytes(rng.randrange(200))
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        size = rng.choice([1, 1, 1, 2, 4])
        content[at : at + rng.choice([size] * 6 + [0, len(content)])] = rng.choice(
            [rng.randbytes(size), b"\xff" * size]
        )
    return bytes(content)


def damaged_text(rng, text):
    tokens = _TOKEN.findall(text) or [""]
    for _ in range(rng.choice([1, 1, 2, 4])):
        words = [at for at, token in enumerate(tokens) if token.isalnum()]
        if words and rng.random() < 0.6:
            tokens[rng.choice(words)] = rng.choice([rng.choice(TEXTS), tokens[rng.choice(words)]])
            continue
        at, other = rng.randrange(len(tokens) + 1), rng.randrange(len(tokens) + 1)
        stretch = tokens[other : other + rng.randint(1, 12)]
        new = rng.choice([[], [rng.choice(TEXTS)], stretch, stretch[:2] * rng.choice([2, 70, 1100])])
        tokens[at : at + rng.choice([0, 0, 1, 5])] = new
    return "".join(tokens)


def _places(value, levels=8):
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys if levels else ():
        yield value, key
        yield from _places(value[key], levels - 1)


def damaged_value(rng, value):
    value = copy.deepcopy(value)
    for _ in range(rng.choice([1, 1, 2, 3])):
        if not (places := list(_places(value))):
            return odd_value(rng)
        (holder, key), (donor, donor_key) = rng.choice(places), rng.choice(places)
        borrowed = copy.deepcopy(donor[donor_key])
        match rng.randrange(7):
            case 0:
                del holder[key]
            case 1:
                holder[key] = borrowed
            case 2 if isinstance(holder, list):
                holder.append(copy.deepcopy(holder[key]))
            case 2:
                holder[rng.choice([str(donor_key), rng.choice(TEXTS)])] = rng.choice([borrowed, odd_value(rng)])
            case 3:
                namesakes = [each[name] for each, name in places if name == key]
                holder[key] = copy.deepcopy(rng.choice(namesakes))
            case 4 if isinstance(holder[key], str):
                holder[key] = rng.choice(TEXTS)
            case _:
                holder[key] = odd_value(rng)
    return value


def damaged_file(rng, name, content):
    """In the way that suits its format, and one time in six as bytes."""
    if rng.random() < (0.7 if name.endswith(".gz") else 1 / 6) or name.startswith("blobs/"):
        return damaged_bytes(rng, content)
    if name.endswith(".pdf"):
        return damaged_bytes(rng, content)
    if name.endswith(".gz"):
        return gzip.compress(damaged_file(rng, name.removesuffix(".gz"), gzip.decompress(content)), mtime=0)
    if name.endswith((".zip", ".xlsx")):
        members = unzipped(content)
        member = rng.choice([each for each in members for _ in range(5 if "sheet" in each else 1)])
        return zipped(members | {member: damaged_file(rng, member, members[member])})
    if name.endswith(".json") and rng.random() < 0.8:
        return json.dumps(damaged_value(rng, json.loads(content))).encode()
    if name.endswith(".ndjson") and content and rng.random() < 0.9:
        records = damaged_value(rng, [json.loads(line) for line in content.splitlines()])
        return "".join(f"{json.dumps(each)}\n" for each in (records if isinstance(records, list) else [])).encode()
    return encoded(damaged_text(rng, content.decode()))


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as package:
        for name, member in members.items():
            package.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()
