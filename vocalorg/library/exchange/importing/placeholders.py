"""What people and programs write for want of a name. Taken for a singer, it would join unrelated voices."""

import re

from vocalorg.library.model.names import name_key

_UNKNOWN = (
    "unknown|unidentified|unnamed|uncredited|anonymous|anon|various|traditional|trad|not known|not identified"
    "|not recorded|not stated|unbekannte?r?|anonyme?|inconnue?|desconocid[oa]|onbekende?|sconosciut[oa]"
    "|anónimo|anonimo|неизвест(?:ен|но|ный|ная)"
)
_SEX = "males?|females?|m[ae]n|wom[ae]n|boys?|girls?|child|children"
_ROLE = (
    "singers?|artists?|vocalists?|performers?|voices?|speakers?|informants?|persons?|people|group|choir|name"
    "|künstler|interpret|artiste|artista|artiest|исполнитель"
)
_OTHERS = "artist|singer|no artist|no name|none|nobody|null|n a|n k|n n|s n|v a|va|tbc|tbd|instrumental"
_NUMBERED = r"(?: (?:no )?[0-9]+| [a-z])?"
_PLACEHOLDER = re.compile(
    rf"|{_OTHERS}"  # the empty choice is for text with no letter or digit, such as "?"
    rf"|(?:an? )?(?:(?:{_ROLE}) )?(?:{_UNKNOWN}|{_SEX})(?: (?:{_UNKNOWN}|{_SEX}|{_ROLE}))*{_NUMBERED}"
)
_DESCRIPTION = re.compile(rf"(?:an? )?(?:{_UNKNOWN}) (?:{_SEX}|{_ROLE})\b")
_FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]")
_DITTO = re.compile(r"ditto|idem|ibid|dito|same|(?:same )?as (?:above|before|previous)|see above")
_DITTO_MARK = re.compile(r"[-\s]*(?:[\"”“„〃″]+|''|,,|do\.)[-\s]*")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name_key(text)))


def is_placeholder(text: str) -> bool:
    """Return whether text names nobody, as "[unknown]", "Anon.", "unknown female", "V.A." and "?" do."""
    return bool(_PLACEHOLDER.fullmatch(_words(text)) or _FAILED_FORMULA.fullmatch(text))


def starts_as_placeholder(text: str) -> bool:
    """Return whether text describes an unknown person, as "Unidentified singer from Mayo" does."""
    return bool(_DESCRIPTION.match(_words(text)))


def is_ditto(text: str) -> bool:
    """Return whether text means "the same as in the row above"."""
    return bool(_DITTO.fullmatch(_words(text)) or _DITTO_MARK.fullmatch(text.casefold()))
