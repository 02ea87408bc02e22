"""How singers' names are stored and compared."""

import re
import unicodedata
from collections.abc import Iterable

from vocalorg.errors import VocalorgError

LONGEST_NAME = 500
# Control characters, and the invisible marks that come along when a name is pasted.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")
# Every kind of apostrophe and hyphen is compared as the one on the keyboard.
_PLAIN_MARKS = str.maketrans(dict.fromkeys("’‘‛ʼʻʹ′`´", "'") | dict.fromkeys("‐‑‒–—―−﹘", "-"))
LIFE_DATES = re.compile(r", ?(?:(?:b|d|fl|ca?)\. ?)?[0-9]{4}\??(?: ?[-–] ?(?:[0-9]{4}\??)?)?\.?$")
"""The years that catalogues put after a name, as in "Doyle, Mary, 1902-1980"."""


def name_key(name: str) -> str:
    """Return one key for names that differ only in case, spacing, Unicode form, apostrophes or hyphens."""
    folded = unicodedata.normalize("NFKC", name.translate(_PLAIN_MARKS)).casefold()
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", folded)).split())


def person_key(name: str) -> str:
    """Return a `name_key` that is also the same for "Doyle, Mary" and "Mary Doyle"."""
    key = name_key(name)
    surname, _, forenames = key.partition(",")
    return key if "," in forenames else f"{forenames.strip()} {surname.strip()}".strip()


def other_spellings(name: str | None, spellings: Iterable[str | None]) -> tuple[str, ...]:
    """Return these spellings tidied, without blanks, repeats or the singer's preferred name."""
    distinct = {name_key(name or ""): "", "": ""}
    for spelling in filter(None, spellings):
        if (key := name_key(spelling)) not in distinct:
            distinct[key] = tidy_name(spelling)
    return tuple(filter(None, distinct.values()))


def tidy_name(name: str) -> str:
    """Remove stray spaces and invisible marks from a typed name, and raise an error if it is unusable."""
    tidy = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", name)).split())
    if not tidy:
        raise VocalorgError("A singer's name cannot be empty.")
    if len(tidy) > LONGEST_NAME:
        raise VocalorgError(f"“{tidy[:30]}…” is too long for a name: the limit is {LONGEST_NAME} characters.")
    if re.search("[\ud800-\udfff]", tidy):
        raise VocalorgError("That name is not valid text. Check that the terminal uses UTF-8.")
    return tidy
