"""How singers' names are stored and compared."""

import re
import unicodedata

from vocalorg.errors import VocalorgError

LONGEST_NAME = 500
# Control characters, and the invisible marks that come along when a name is pasted.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")


def name_key(name: str) -> str:
    """Return a key shared by names that differ only in case, spacing, Unicode form or apostrophes."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(_INVISIBLE.sub("", folded).replace("’", "'").split())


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
