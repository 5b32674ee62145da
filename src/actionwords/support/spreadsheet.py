"""Text in CSV files."""

import re


def spreadsheet(cell: object) -> object:
    """An apostrophe keeps spreadsheets from running text as a formula. A number needs none."""
    return re.sub(r"^(?![+-]?[\d.]+$)(?=[=+\-@\t\r])", "'", cell) if isinstance(cell, str) else cell
