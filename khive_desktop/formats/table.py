"""Finds the table in delimited text: its separator, its header, and its rows with their lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from khive_desktop.formats.columns import Header, known_positions
from khive_desktop.formats.records import ReadOptions
from khive_desktop.formats.text import check_line_count
from khive_desktop.model.errors import InvalidInput

MAX_COLUMNS = 1000
MAX_CHARACTERS = 2**20  # in a line, and in a cell of several lines
MAX_TITLE_ROWS = 20

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\n])"?[,;\t ]*\n', re.IGNORECASE)
_SAMPLE_ROWS = 2 * MAX_TITLE_ROWS
_SAMPLE_LINES = 2000

# A row's first line and its trimmed cells, or None if a quoted cell does not end as it should.
Row = tuple[int, list[str] | None]


@dataclass(frozen=True)
class Table:
    separator: str
    header: Header
    rows: Iterator[Row]
    options: ReadOptions
    #: A copy of the first of `rows`, by which a layout can tell its tables without reading them.
    first_rows: Sequence[Row] = ()
    may_hold_nul: bool = True


def find_table(text: str, options: ReadOptions, usual_separator: str) -> Table:
    """Raises `InvalidInput`, also while the rows are read, for text that is past a limit or holds no table."""
    check_line_count(text)
    lines = io.StringIO(text, newline=None).readlines()
    if max(map(len, lines), default=0) > MAX_CHARACTERS:
        line = next(line for line, content in enumerate(lines, 1) if len(content) > MAX_CHARACTERS)
        raise InvalidInput(f"line {line} is longer than {MAX_CHARACTERS:,} characters")
    separators = usual_separator + _SEPARATORS.replace(usual_separator, "")
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0])):
        separators, lines[0] = declared[1], "\n"

    csv.field_size_limit(MAX_CHARACTERS)
    sample = lines[:_SAMPLE_LINES]
    # All the separators that it lacks give one reading, of a single column.
    lacking = [each for each in separators if not any(each in line for line in sample)]
    readings = {each: _rows(sample, each) for each in separators if each not in lacking[1:]}
    separator, line, cells = _best_header(readings, options)
    rows = _rows(lines, separator, start=line - 1)
    next(rows)
    return Table(separator, Header(cells, options), rows, options)


def table_in(rows: Iterator[Row], options: ReadOptions) -> Table:
    """For rows that are split into cells already."""
    early = list(islice(rows, _SAMPLE_ROWS))
    _, line, cells = _best_header({"": early}, options)
    return Table("", Header(cells, options), chain((row for row in early if row[0] > line), rows), options)


def _best_header(readings: Mapping[str, Iterable[Row]], options: ReadOptions) -> tuple[str, int, list[str]]:
    """`readings` are the rows under each separator that may be the file's."""
    candidates = [found for each, rows in readings.items() for found in _header_candidates(rows, each, options)]
    if not candidates:
        raise InvalidInput("there is no header row")
    _, separator, line, cells = max(candidates, key=lambda candidate: candidate[0])
    if len(cells) > MAX_COLUMNS:
        raise InvalidInput(f"there are more than {MAX_COLUMNS:,} columns")
    return separator, line, cells


def _header_candidates(
    rows: Iterable[Row], separator: str, options: ReadOptions
) -> Iterator[tuple[tuple[int, ...], str, int, list[str]]]:
    """Each early row, ranked by how much it looks like the header."""
    sample = [(line, cells) for line, cells in islice(rows, _SAMPLE_ROWS) if cells]
    widest_above = header_width = 0
    for index, (line, cells) in enumerate(sample[: MAX_TITLE_ROWS + 1]):
        width = len(cells)
        while not cells[width - 1]:
            width -= 1
        if width <= header_width:
            continue
        known = _familiar_words(cells[: min(width, MAX_COLUMNS)], options)
        known = max(known, _rows_named(cells, sample[index + 1 :]))
        # One familiar word in a row of data must not turn the rows above it into titles.
        is_header = known > 0 and (width > widest_above or known >= min(2, width))
        below = [len(row) for _, row in sample[index + 1 :]]
        fits = width > 1 and 2 * sum(width <= length <= len(cells) + 1 for length in below) >= len(below)
        # If all the rows below have its width they are its data, whatever one looks like under another separator.
        rows_led = len(below) if fits and set(below) == {width} else 0
        yield (is_header, fits, rows_led, known if is_header else 0, width), separator, line, cells[:width]
        widest_above = max(widest_above, width)
        if is_header and fits:
            header_width = width


def _rows_named(cells: list[str], below: list[tuple[int, list[str]]]) -> int:
    """How many of the rows below start with one of its cells, if most do, as in a matrix."""
    named = len({row[0] for _, row in below if row[0]}.intersection(cells))
    return named if named > max(1, len(below) // 2) else 0


def _familiar_words(cells: list[str], options: ReadOptions) -> int:
    # Without the chosen roles, so that taking a role away does not move the header.
    columns = Header(cells, replace(options, roles={})).columns()
    chosen = Header(cells, options).matched_options() & options.roles.keys() if options.roles else ()
    return max(len(known_positions(columns)) if columns else 0, len(chosen))


def _rows(lines: list[str], separator: str, start: int = 0) -> Iterator[Row]:
    """The rows that are not empty. An unclosed quote costs its own line, and those it swallowed are read again."""
    rereads_left = 4 * sum(map(len, lines)) + 16 * MAX_CHARACTERS  # keeps the time linear
    while True:
        offset = start
        remaining = map(lines.__getitem__, range(offset, len(lines)))
        reader = csv.reader(remaining, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for raw in reader:
                cells = [*map(str.strip, raw)]
                if any(cells):
                    yield start + 1, cells
                start = offset + reader.line_num
            return
        except csv.Error as error:
            rereads_left -= sum(map(len, lines[start : offset + reader.line_num]))
            if rereads_left < 0:
                raise InvalidInput(f"too many quotes are never closed, as on line {start + 1}") from error
        # Many programs write tab-separated text with no quoting, so a quote there is only a character.
        is_plain = separator == "\t" and separator in lines[start]
        yield start + 1, [*map(str.strip, lines[start].split(separator))] if is_plain else None
        start += 1
