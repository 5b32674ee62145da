"""Reading and checking the values of command-line options."""

import argparse
import re
from math import inf

from actionwords.errors import InputError


def positive(text: str) -> float:
    """Read a positive, finite number."""
    if not 0 < (value := float(text)) < inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return value


def share(text: str) -> float:
    """Read a number from 0 to 1."""
    if not 0 <= (value := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return value


def time(text: str) -> float:
    """Read a time that is given as seconds or as h:mm:ss."""
    from actionwords.datasets.own.events import seconds  # slow to import

    try:
        return seconds(text, "")
    except InputError:
        raise argparse.ArgumentTypeError(
            f"{text} is not a time such as 83.5 or 0:01:23.5"
        ) from None


def length(text: str) -> float:
    """Read a length of time above zero, which is given as seconds or as h:mm:ss."""
    if not (seconds := time(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a positive length of time")
    return seconds


def pattern(text: str) -> str:
    """Check that a text is a regular expression."""
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(
            f"{text} is not a valid regular expression: {error}"
        ) from None


def example(text: str) -> tuple[str, float, float]:
    """Read VIDEO@START-END as a path, a start and an end. The path may itself contain an @."""
    video, _, span = text.rpartition("@")
    if not video or span.count("-") != 1:
        raise argparse.ArgumentTypeError(f"{text} should look like day1.mp4@83.5-86")
    start, end = map(time, span.split("-"))
    if end <= start:
        raise argparse.ArgumentTypeError(f"the example {text} must end after it starts")
    return video, start, end


def words(text: str) -> str:
    """Read a text that is not blank."""
    if not text.strip():
        raise argparse.ArgumentTypeError("give some words, such as 'a person falls'")
    return text.encode(errors="replace").decode()  # the tokenizer refuses undecodable bytes


def positive_integer(text: str) -> int:
    """Read a positive whole number."""
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text} is not a positive whole number")
    return int(text)


def role_and_heading(text: str) -> tuple[str, str]:
    """Read ROLE=HEADING, which says what a column of a table holds."""
    role, _, heading = text.partition("=")
    if not heading:
        raise argparse.ArgumentTypeError(f"{text} should look like start=HEADING")
    return role, heading
