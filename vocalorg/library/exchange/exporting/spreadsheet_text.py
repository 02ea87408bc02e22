"""Keeping text as text when a spreadsheet opens a CSV file.

A spreadsheet runs some cells as formulas, and rewrites others as numbers or dates. An apostrophe in front
prevents both, and `unguarded` takes it off again.
"""

import re

_FORMULA_SIGN = r"[=+\-@＝＋－＠]"
# Spreadsheets know the months of their own language: English, German, French, Spanish, Italian and so on.
_MONTHS = """
    jan january januar janv janvier ene enero gen gennaio januari feb february februar févr fév février
    febrero febbraio februari fev mar march mär mrz märz mars marzo mrt maart apr april avr avril abr abril
    aprile may mai mayo mag maggio mei maj jun june juni juin junio giu giugno jul july juli juil juillet
    julio lug luglio aug august août ago agosto augustus sep sept september septembre septiembre set
    settembre oct october okt oktober octobre octubre ott ottobre out nov november novembre noviembre dec
    december dez dezember déc décembre dic diciembre dicembre des
"""
_MONTH, _GAP = f"(?:{'|'.join(_MONTHS.split())})", "[-/., ]{0,3}"
_REWRITTEN = [
    rf"\s*{_FORMULA_SIGN}.*",
    r"[\t\r\n].*",
    r"0[0-9]+|[0-9]{12,}",  # loses its zeros or its last digits
    r"[0-9]+(?:(?: ?[-/.,:] ?| |e[-+]?)[0-9]+)+(?: ?[ap]m?|%)?",  # 12/3, 1 1/2, 1e5, 9:30 pm
    r"[0-9]+(?: [ap]m?|[.%])|[$£€.][0-9.,]+|\([0-9.,]+\)|true|false",
    rf"(?:[0-9]{{1,4}}{_GAP})?{_MONTH}(?:{_GAP}[0-9]{{1,4}}){{1,2}}|[0-9]{{1,4}}{_GAP}{_MONTH}\.?",  # DEC-12
]
_REWRITTEN_CELL = re.compile(f"'*(?:{'|'.join(_REWRITTEN)})", re.DOTALL | re.IGNORECASE)

# A spreadsheet that splits at semicolons or tabs does not see our quotation marks, so for it a new cell
# begins after each of those and after each line break.
_BREAK, _FORMULA_AHEAD = r"(?<=[;\t\r\n])", rf"(?='*(?:[^\S\t\r\n]|\")*{_FORMULA_SIGN})"
_INNER_FORMULA = re.compile(_BREAK + _FORMULA_AHEAD)
_INNER_GUARD = re.compile(f"{_BREAK}'{_FORMULA_AHEAD}")


def guarded(text: str) -> str:
    """Return text with an apostrophe wherever a spreadsheet would otherwise run it or rewrite it."""
    cell = _INNER_FORMULA.sub("'", text)
    return f"'{cell}" if _REWRITTEN_CELL.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """Return a cell's text without the apostrophes that `guarded` adds."""
    if cell.startswith("'") and _REWRITTEN_CELL.fullmatch(cell):
        cell = cell[1:]
    return _INNER_GUARD.sub("", cell)
