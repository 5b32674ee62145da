"""Protecting text in CSV files from being run as a spreadsheet formula."""

import re


def spreadsheet(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula.

    Numbers, including negative ones, are returned unchanged.
    """
    return re.sub(r"^(?![+-]?[\d.]+$)(?=[=+\-@\t\r])", "'", cell) if isinstance(cell, str) else cell
