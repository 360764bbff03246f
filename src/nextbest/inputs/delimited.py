"""Splits a text file into rows of text. Nothing is sniffed: the header is the line that has the wanted names."""

import codecs
import csv
import gzip
import shutil
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nextbest import UserError
from nextbest.inputs.names import column_name, positions
from nextbest.inputs.source import MAX_COLUMNS, Source

SEPARATORS = ",;\t|"
HEAD_ROWS = 50  # the header must be among these
MAX_ROW_BYTES = 2**20
MAX_RAGGED_RUN = 100_000  # rows of the wrong width, with hardly a sound one among them
STREAM = "nextbest_text_rows"  # the name under which the rows are shown to DuckDB


def open_text(path: Path, wanted: Sequence[str], table: str, encoding: str | None, scratch: Path) -> Source:
    try:
        readable = _as_utf8(path, encoding, scratch / f"{table}.txt")
    except (UnicodeError, LookupError) as error:
        raise UserError(
            f"{path.name} cannot be decoded: {error}. Set formats.{table}.encoding, or save it as UTF-8 CSV."
        ) from error
    with _open(readable, "rt", encoding="utf-8-sig", newline="") as file:
        head = list(islice(_lines(file), 2 * HEAD_ROWS))
    if any("\0" in line for line in head):
        raise UserError(
            f"{path.name} is not plain text. Save it as CSV, Parquet or xlsx; "
            f"if it is UTF-16 with no byte-order mark, set formats.{table}.encoding to utf-16-le."
        )
    if not any(line.strip() for line in head):
        raise UserError(f"{path.name} is empty. Export it again; a table with no rows still needs its header.")
    if any(len(line) >= MAX_ROW_BYTES for line in head):
        raise _row_too_long(path.name)
    csv.field_size_limit(max(csv.field_size_limit(), 2 * HEAD_ROWS * MAX_ROW_BYTES))

    # Each line is split alone, so that a stray quote in a title cannot hide the header.
    _, start, way = find_header(([_split(line, sep) for sep in SEPARATORS] for line in head), wanted)
    separator = SEPARATORS[way]
    rows = csv.reader(head[start:], delimiter=separator)
    headers = [cell.strip() for cell in next(rows)]
    skip = start + rows.line_num
    headers = _to_width_of_rows(headers, [row for row in rows if "".join(row).strip()])
    return TextFile(readable, path.name, separator, headers, skip, has_rows=len(head) > skip).source("line")


def find_header(lines: Iterable[list[list[str]]], wanted: Sequence[str]) -> tuple[int, int, int]:
    """Given the ways to split each line: how many wanted names the best has, which line it is, and which way."""
    candidates = []
    for n, ways in enumerate(islice(lines, HEAD_ROWS)):
        for way, cells in enumerate(ways):
            names = [column_name(cell) for cell in cells[: 2 * MAX_COLUMNS] if len(cell) < 300]
            found = sum(bool(positions(name, names)) for name in wanted)
            # With no name to go by, the first line of several cells is what the error should show.
            candidates.append((found, min(len(cells), 2), -n, len(cells), -way))
        if max(candidates)[0] == len(wanted):
            break
    found, _, line, _, way = max(candidates, default=(0, 0, 0, 0, 0))
    return found, -line, -way


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator), [])


def _to_width_of_rows(headers: list[str], rows: list[list[str]]) -> list[str]:
    """Allow for an export that ends only its header, or only its rows, with a separator."""
    if not rows or any(len(row) == len(headers) for row in rows):
        return headers
    width = len(rows[0])
    if any(headers[width:]) or any("".join(row[len(headers) : width]).strip() for row in rows):
        return headers
    return (headers + [""] * width)[:width]


def _open(path: Path, mode: str, **options: Any) -> IO[Any]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, **options)  # type: ignore[no-any-return]


def _lines(file: IO[str]) -> Iterator[str]:
    """The file's lines. One that is past the limit comes in pieces, so that it is never held whole."""
    return iter(lambda: file.readline(MAX_ROW_BYTES), "")


def _as_utf8(path: Path, encoding: str | None, copy: Path) -> Path:
    """The file itself if it is UTF-8, or else a copy that is."""
    if encoding is None:
        with _open(path, "rb") as file:
            utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            file.seek(0)
            try:
                for _ in codecs.iterdecode(iter(lambda: file.read(2**18), b""), "utf-8"):
                    pass
                return path
            except UnicodeDecodeError:
                encoding = "utf-16" if utf16 else "cp1252"
    with _open(path, "rt", encoding=encoding, newline="") as text, copy.open("w", encoding="utf-8", newline="") as out:
        shutil.copyfileobj(text, out)
    return copy


def _row_too_long(origin: str) -> UserError:
    return UserError(
        f"{origin} has a row longer than the limit of 1 MB. Look for a quote that is never closed, "
        "or export it without its long text columns."
    )


@dataclass
class TextFile:
    """A UTF-8 file whose dialect is known."""

    path: Path
    origin: str
    separator: str
    headers: list[str]
    skip: int  # lines up to the end of the header
    has_rows: bool
    quotes_checked: bool = False

    def source(self, unit: str) -> Source:
        return Source(self.origin, self.headers, ["VARCHAR"] * len(self.headers), f"from {STREAM}", self.rows, unit)

    def rows(self) -> Generator[pa.RecordBatch]:
        """Every row that is not blank, in order, with the line it starts on. The first batch may be empty."""
        width, ordinal, line = len(self.headers), 1, self.skip + 1
        for batch in self._records():
            cells = batch.columns[:width]
            breaks = self._line_breaks(cells)
            lines = line + np.arange(len(batch)) + np.cumsum(breaks) - breaks
            line += len(batch) + int(breaks.sum())
            batch = batch.append_column("location", pa.array(lines, pa.int64()))
            blank = _blank_rows(cells)
            if blank is not None:
                batch = batch.filter(pc.invert(blank))
            yield batch.append_column("ordinal", pa.array(np.arange(ordinal, ordinal + len(batch))))
            ordinal += len(batch)

    def _records(self) -> Generator[pa.RecordBatch]:
        """Arrow splits the rows of the right width. Those it sets aside are put back in place, with their fault."""
        names = [f"c{i}" for i in range(len(self.headers))]
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number] = row.text
            return "skip" if len(ragged) <= MAX_RAGGED_RUN else "error"

        if self.has_rows:
            number = self.skip + 1
            for batch in self._well_formed(names, set_aside):
                batch = batch.append_column("fault", pa.nulls(len(batch), pa.string()))
                if ragged and len(batch):
                    numbers = np.setdiff1d(np.arange(number, number + len(batch) + len(ragged)), list(ragged))
                    numbers = numbers[: len(batch)]
                    among = [n for n in ragged if n < numbers[-1]]
                    batch = pa.concat_batches([batch, self._ragged(names, [ragged.pop(n) for n in among])])
                    batch = batch.take(np.argsort(np.concatenate([numbers, among])))
                number += len(batch)
                yield batch
        yield self._ragged(names, list(ragged.values()))

    def _well_formed(self, names: list[str], set_aside: Any) -> Generator[pa.RecordBatch]:
        compression = "gzip" if self.path.suffix.lower() == ".gz" else None
        try:
            yield from pyarrow.csv.open_csv(
                pa.input_stream(str(self.path), compression=compression),
                # Arrow numbers the rows that it sets aside only when it parses on one thread.
                pyarrow.csv.ReadOptions(
                    column_names=names, skip_rows=self.skip, block_size=MAX_ROW_BYTES, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid as error:
            if "Expected" in str(error):
                raise UserError(
                    f"{self.origin}: most rows do not have the header's {len(names)} fields. "
                    "Export it again, with quotes around any value that holds the separator."
                ) from error
            self._check_quotes()
            raise _row_too_long(self.origin) from error

    def _ragged(self, names: list[str], texts: list[str]) -> pa.RecordBatch:
        if any("\n" in text or "\r" in text for text in texts):
            self._check_quotes()
        rows = [_split(text, self.separator) for text in texts]
        columns = {name: [row[i] if i < len(row) else "" for row in rows] for i, name in enumerate(names)}
        columns["fault"] = [
            f"has {len(row)} field{'s' * (len(row) != 1)} where the header has {len(names)}" for row in rows
        ]
        return pa.record_batch(columns, pa.schema([(name, pa.string()) for name in columns]))

    def _line_breaks(self, cells: list[pa.Array]) -> np.ndarray:
        breaks = np.zeros(len(cells[0]), np.int64)
        for column in cells:
            characters = column.buffers()[2].to_pybytes()
            if b"\n" in characters or b"\r" in characters:
                breaks += pc.count_substring_regex(column, r"\r\n?|\n").to_numpy()
                # Rows that a stray quote has swallowed show as a later line of the cell that holds a separator.
                swallowed = rf"[\r\n].*\{self.separator}" if len(cells) > 1 else r"[\r\n]"
                if pc.any(pc.match_substring_regex(column, swallowed)).as_py():
                    self._check_quotes()
        return breaks

    def _check_quotes(self) -> None:
        """Arrow lets an unclosed quote take in the rows below it; the standard library's strict reader does not."""
        if self.quotes_checked:
            return
        with _open(self.path, "rt", encoding="utf-8-sig", newline="") as file:
            rows = csv.reader(self._short_lines(file), delimiter=self.separator, strict=True)
            while not self.quotes_checked:
                first = rows.line_num + 1
                try:
                    self.quotes_checked = next(rows, None) is None
                except csv.Error as error:
                    if rows.line_num > first:
                        raise UserError(
                            f"{self.origin}, line {self.skip + first}: a quote is opened and not closed, so it takes "
                            'in the rows below. Remove it, or write the field as "a ""quoted"" word".'
                        ) from error

    def _short_lines(self, file: IO[str]) -> Iterator[str]:
        """The lines below the header, up to the first that is too long."""
        for line in islice(_lines(file), self.skip, None):
            if len(line) >= MAX_ROW_BYTES:
                raise _row_too_long(self.origin)
            yield line


def _blank_rows(cells: list[pa.Array]) -> pa.Array | None:
    """Which rows hold nothing at all. None if there are none, which the first column usually shows."""
    blank = pa.scalar(True)
    for column in cells:
        blank = pc.and_(blank, pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column)))
        if not pc.any(blank).as_py():
            return None
    return blank
