"""Reading a table from a CSV file with any usual separator, or from an Excel workbook."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from actionwords.errors import InputError

#: A row's line number, and its cells without the spaces around them.
Row = tuple[int, list[str]]
MOST_BYTES = 200e6  # the largest workbook that is read, by its unpacked size
MOST_COLUMNS = 4096  # further columns of a workbook are ignored
MOST_TITLE_ROWS = 1000  # the header is looked for among this many first rows


def read_table(
    file: Path, is_header: Callable[[list[str]], bool]
) -> tuple[list[str], list[Row]] | None:
    """Read the table in a CSV file or an Excel workbook, with all cells as text.

    Args:
        is_header: a function that tells whether a row's cells are the header of the wanted table.

    Returns:
        A pair (header, rows), or None if no row is a header. `header` lists the column names in the
        first header row. `rows` holds (line number, cells) for each row below it that is not blank.
    """
    if not file.is_file():
        raise InputError(f"{file} is not a file. Check the path of the table.")
    workbook = file.suffix.lower() in (".xlsx", ".xlsm")
    tables = []
    for rows in [*map(iter, _sheets(file))] if workbook else _separated(file):
        first_rows = (cells for _, cells in islice(rows, MOST_TITLE_ROWS))
        if header := next(filter(is_header, first_rows), None):
            tables.append((header, list(rows)))
            if not workbook:
                break
    if len(tables) > 1:
        raise InputError(
            f"{file} has {len(tables)} sheets with such a table. Keep only one of those sheets."
        )
    return tables[0] if tables else None


def complete_rows(file: Path, header: list[str], rows: list[Row]) -> list[Row]:
    """Fill up a table's rows to the length of its header, and refuse a row that is longer."""
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}: more cells than the header has. "
                "Put quotes around a name that holds the separator."
            )
    # Tables that were joined end to end repeat their header.
    return [
        (line, cells + [""] * (len(header) - len(cells))) for line, cells in rows if cells != header
    ]


def read_text(file: Path) -> str:
    """Read a UTF-8 text file, or raise an error that says how to save it as UTF-8."""
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8', or .xlsx.") from None


def _separated(file: Path) -> list[Iterator[Row]]:
    """Parse a CSV file in three ways: with commas, semicolons and tabs as the separator."""
    text = read_text(file)
    return [_parsed(file, text, delimiter) for delimiter in ",;\t"]


def _parsed(file: Path, text: str, delimiter: str) -> Iterator[Row]:
    """Yield the rows of a CSV text. A row of several lines gets the number of its first line."""
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{file}, line {line}: a cell never ends. Check for a " that is not closed.'
        ) from None


def _sheets(file: Path) -> list[list[Row]]:
    """Read the rows that are not blank from every sheet of an Excel workbook."""
    import openpyxl

    try:
        with zipfile.ZipFile(file) as zipped:
            if sum(member.file_size for member in zipped.infolist()) > MOST_BYTES:
                raise ValueError("it is too large")
        with warnings.catch_warnings(action="ignore"), file.open("rb") as opened:  # about styles
            sheets = openpyxl.load_workbook(opened, read_only=True, data_only=True).worksheets
            tables = []
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = (
                    ["" if cell is None else str(cell).strip() for cell in row[:MOST_COLUMNS]]
                    for row in sheet.iter_rows(values_only=True)
                )
                tables.append([(line, row) for line, row in enumerate(rows, 1) if any(row)])
            return tables
    except Exception as error:  # zip, XML and openpyxl each fail in their own way
        raise InputError(
            f"{file} cannot be read as an Excel workbook: {error}. Save it again, or as CSV."
        ) from None
