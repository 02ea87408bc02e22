"""The one rule that turns a name, as somebody wrote it in a sheet, a tag or a label, into singers.

It never invents a person. Text that may be several people, a guess or a misreading is held back with a
question, and the user's answer decides.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, product

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.importing.claims import NameQuestion, Row, Verdict
from vocalorg.library.exchange.importing.placeholders import is_ditto, is_placeholder, starts_as_placeholder
from vocalorg.library.model.names import LIFE_DATES, LONGEST_NAME, name_key, tidy_name
from vocalorg.library.model.snapshot import Snapshot

MOST_CHOICES = 4
"""How many readings are offered for one text. The user can always type another."""

_SEPARATOR = re.compile(r"[;|；]")
_CONJUNCTION = re.compile(
    r"[&/\r\n]|\s\+\s|[\s(\[](?:feat|featuring|ft|vs|and|with|und)\b\.?(?=\s)|(?-i:\s(?:et|x)\s)", re.I
)
_DOUBT = re.compile(
    r"[(\[]?\?+[)\]]?|[(\[]?\b(?:possibly|probably|perhaps|attrib\b\.?|attributed to)[)\]]?", re.I
)
_ALTERNATIVE = re.compile(r"\sor\s")
_BRACKETS = re.compile(r"[\[\]]|^[(<](?=[^()]*[)>]$)")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_SUFFIX = re.compile(r", ?(?:jr|sr|jnr|snr|mrs?|ms|miss|dr|rev|ii|iii)\b\.?", re.I)
_GARBLED = re.compile(
    r"[\ufffd\x80-\x9f]|\?\?+\w|\w\?+\w"  # letters that were lost
    r"|[ÂÃÄÅÐÑ][\xa0-\xbf€‚ƒ„…†‡ˆ‰‹“”•˜™›]|â€"  # UTF-8 that was read as Windows-1252
    r"|\b[À-ÿ]{3,}\b|[À-ÿ]{5}"  # Cyrillic, Greek or Hebrew that was read as Windows-1252
    r"|[^\W\d][¤¦¨¬¯±³¶¸¹¼½¾×÷ƒ†‡‰][^\W\d]|[¤¦¨¬¯±³¶¸¹¼½¾ƒ†‡‰].?[À-ÿ]"  # a sign where a letter should be
)


@dataclass(frozen=True)
class NameReading:
    """The singers that a text names. If it names none, the other fields say why."""

    names: tuple[str, ...] = ()
    verdict: Verdict = Verdict.SKIPPED
    detail: str = "It names no singer."
    question: NameQuestion | None = None

    def left_out(self, line: int, file: str, says: str, recording: int | None) -> Row:
        """Return the preview's row for a text that gave no names."""
        return Row(line, self.verdict, file, says, self.detail, recording, self.question)


@dataclass(frozen=True)
class _Meanings:
    """What one piece of a text can mean. Each meaning is a list of names, and there is one if it is clear."""

    options: tuple[tuple[str, ...], ...]
    doubt: str = ""


def _clearly(*names: str) -> _Meanings:
    return _Meanings((names,))


def looks_garbled(text: str) -> bool:
    """Return whether text seems to have been decoded with the wrong code page."""
    return bool(_GARBLED.search(text))


class NameReader:
    """Reads the names in one import. The library's own singers, if a snapshot is given, settle many doubts.

    `answers` maps a text to what the user says it means: names with semicolons between, or "" for nobody.
    """

    def __init__(self, snapshot: Snapshot | None = None, answers: Mapping[str, str] | None = None) -> None:
        self._snapshot = snapshot
        self._answers = {name_key(written): meant for written, meant in (answers or {}).items()}
        self._readings: dict[str, NameReading] = {}

    def read(self, text: str) -> NameReading:
        """Return the singers that a text names, or the reason why it is left out."""
        if text not in self._readings:
            try:
                self._readings[text] = self._read(text.strip())
            except VocalorgError as error:
                self._readings[text] = NameReading(verdict=Verdict.INVALID, detail=str(error))
        return self._readings[text]

    def _read(self, text: str) -> NameReading:
        if (meant := self._answers.get(name_key(text))) is not None:
            return _reading([name for name in meant.split(";") if name_key(name)])
        pieces = [text] if self._known(text) else [piece.strip() for piece in _SEPARATOR.split(text)]
        if any(map(is_ditto, pieces)):
            return NameReading(verdict=Verdict.INVALID, detail=f"“{text}” is no singer. Write the name out.")
        meanings = [self._meanings(piece) for piece in pieces]
        combinations = islice(product(*(meaning.options for meaning in meanings)), MOST_CHOICES)
        readings = [[name for names in combination for name in names] for combination in combinations]
        if not (doubt := next((meaning.doubt for meaning in meanings if meaning.doubt), "")):
            return _reading(readings[0])
        choices = tuple(dict.fromkeys("; ".join(map(tidy_name, names)) for names in readings if names))
        return NameReading(verdict=Verdict.AMBIGUOUS, detail=doubt, question=NameQuestion(text, choices))

    def _known(self, name: str) -> bool:
        return bool(self._snapshot and self._snapshot.singers_called(name))

    def _meanings(self, text: str) -> _Meanings:
        if len(text) > LONGEST_NAME:
            tidy_name(text)  # raises the error that states the limit
        if is_placeholder(text):
            return _clearly()
        if self._known(text):
            return _clearly(text)
        if looks_garbled(text):
            return _Meanings(((text,),), "It looks garbled. Say which encoding it is in, or give the name.")
        if _DOUBT.search(text) or _ALTERNATIVE.search(text):
            guesses = _people(_ALTERNATIVE.split(_DOUBT.sub(" ", text)))
            return _Meanings(tuple((guess,) for guess in guesses), "The writer was not sure of this name.")
        if _CONJUNCTION.search(text):
            return self._one_or_several(text, _CONJUNCTION.split(text))
        if starts_as_placeholder(text):
            return _clearly()
        if _BRACKETS.search(text):
            bare = _unbracketed(text)
            doubt = "Text in brackets may be a remark, or a name that the cataloguer supplied."
            return _clearly(bare) if self._known(bare) else _Meanings(((bare,),), doubt)
        # Years or a remark after a name that the library has may be there to mark out a namesake.
        bare = LIFE_DATES.sub("", _QUALIFIER.sub("", text))
        if bare != text and self._known(bare):
            return _Meanings(((bare,), (text,)), f"It may be the library's “{bare}”, or a namesake.")
        sides = [side.strip() for side in _SUFFIX.sub("", bare).split(",") if side.strip()]
        full_names = all(len(re.findall(r"\w{2,}(?:\s|$)", side)) > 1 for side in sides)
        if len(sides) > 2 or (len(sides) == 2 and (full_names or any(map(self._known, sides)))):
            return self._one_or_several(text, sides)
        return _clearly(text)

    def _one_or_several(self, text: str, pieces: list[str]) -> _Meanings:
        people = _people(pieces)
        if all(map(self._known, people)):
            return _clearly(*people)
        return _Meanings((people, (text,)), "It may be several singers, or one name.")


def _unbracketed(text: str) -> str:
    """Return text without square brackets, and without other brackets at its ends that are not a remark."""
    text = re.sub(r"[\[\]]", "", text).strip(" ,")
    if text.startswith(("(", "<")) or text.count("(") != text.count(")"):
        return text.strip("()<> ")
    return text


def _people(pieces: list[str]) -> tuple[str, ...]:
    names = map(_unbracketed, pieces)
    return tuple(name for name in names if not is_placeholder(name) and not starts_as_placeholder(name))


def _reading(names: list[str]) -> NameReading:
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(name_key(name), tidy_name(name))
    return NameReading(tuple(distinct.values()))
