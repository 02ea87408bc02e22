"""Helpers for the English text that users read."""


def counted(number: int, noun: str) -> str:
    """Return a number with its noun in the singular or the plural, such as "1 part" or "1,200 parts"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def percent(chance: float) -> str:
    """Return a chance as a percentage that never claims certainty."""
    return f"{min(max(chance, 0.01), 0.99):.0%}"
