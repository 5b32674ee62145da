"""Writing a count with its noun in the singular or plural, such as "1 bout" or "1,200 bouts"."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun, such as "1 bout" or "1,200 bouts".

    Args:
        plural: the noun's plural, if it is not the noun with an "s".
    """
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
