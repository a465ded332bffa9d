"""Tables as CSV, and a slider as a table."""

import csv
import io
import math
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from urllib.parse import quote

from reportgen.document.blocks import Cell, Column, Export, Slider, Table, plain

CsvField = str | float | None

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_LARGEST_EXACT_INTEGER = 2**53


def csv_bytes(block: Table | Export) -> bytes:
    header, rows = (block.header, block.rows()) if isinstance(block, Export) else (_header(block), _rows(block))
    return csv_text(chain([header], rows)).encode()


def csv_text(rows: Iterable[Iterable[CsvField]]) -> str:
    """Numbers keep every digit, and no text can run as a spreadsheet formula."""
    file = io.StringIO()
    csv.writer(file).writerows(map(_field, row) for row in rows)
    return file.getvalue()


def csv_address(table: Table) -> str:
    """The CSV file as an address, so that a page can offer it with no script and no second file.

    Without a byte-order mark, Excel would not read it as UTF-8.
    """
    return "data:text/csv;charset=utf-8," + quote(BOM_UTF8 + csv_bytes(table), safe=",")


def frames_table(slider: Slider, most: int) -> Table:
    """A row for about `most` of the frames, evenly spaced, with the starting one among them."""
    last = len(slider.frames) - 1
    step = math.ceil(last / (most - 1)) if last else 1
    frames = [slider.frames[index] for index in sorted({*range(0, last, step), slider.start, last})]
    titles = (*("TP", "FN", "FP", "TN")[: len(frames[0].counts)], *slider.stat_labels)
    rows = [
        [Cell(frame.position), *map(Cell, frame.counts), *(Cell(value, interval) for value, interval in frame.stats)]
        for frame in frames
    ]
    columns = [Column(slider.control), *(Column(title, "number") for title in titles)]
    return Table(slider.name, slider.caption, columns, rows)


def _header(table: Table) -> Iterator[str]:
    for column in table.columns:
        title = plain(column.title)
        yield from (title, f"{title} low", f"{title} high") if column.kind == "estimate" else (title,)


def _rows(table: Table) -> Iterable[Sequence[CsvField]]:
    for row in table.rows:
        yield [value for column, cell in zip(table.columns, row, strict=True) for value in _values(column, cell)]


def _values(column: Column, cell: Cell) -> tuple[CsvField, ...]:
    if column.kind == "text":
        return (f"{plain(cell.text)} {cell.detail}" if cell.detail else plain(cell.text),)
    return (cell.value, cell.low, cell.high) if column.kind == "estimate" else (cell.value,)


def _field(value: CsvField) -> CsvField:
    if isinstance(value, str):
        # A spreadsheet takes what follows an apostrophe as text. A label such as -1 is harmless as it is.
        return "'" + value if _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value) else value
    if value is None or math.isnan(value):
        return None
    return int(value) if abs(value) < _LARGEST_EXACT_INTEGER and value == int(value) else value
