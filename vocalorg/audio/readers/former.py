"""How a file was misread for catalogues of format 1, so that people's work on it can be carried over."""

from dataclasses import dataclass

from vocalorg.timeline import Span


@dataclass(frozen=True, slots=True)
class Stretch(Span):
    """A span of the former timeline whose sound lies `shift` seconds later on the present one."""

    shift: float


@dataclass(frozen=True, slots=True)
class FormerReading:
    """The recording that a catalogue of format 1 holds for a file which is now read differently."""

    content_hash: str
    stretches: tuple[Stretch, ...] = ()
    """The sound that both readings share. There is none if another track, or only silence, was heard."""
    heard_silence: bool = False
    """Whether it was digital silence, and so may have stood for several unrelated files."""
    is_still_silent: bool = False
    """Whether the file is digital silence as it is read now, too."""
