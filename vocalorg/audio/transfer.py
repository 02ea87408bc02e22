"""How a file is to be heard, where that is not simply as it plays: which channels, and at what speed."""

from dataclasses import dataclass
from enum import StrEnum

from vocalorg.errors import VocalorgError

ALL, LEFT, RIGHT = 0, 1, 2
"""The numbers for all of a file's channels together, and for its first and its second by itself."""
SIDE_NAMES = {LEFT: "left", RIGHT: "right"}
SLOWEST, FASTEST = 0.25, 4.0
"""The limits of a speed correction: two steps between the standard speeds of tape."""
_NAMED_SPEEDS = {"half": 0.5, "normal": 1.0, "double": 2.0}


class Channels(StrEnum):
    """Which of a file's channels are heard, and whether together."""

    MIX = "mix"
    LEFT = "left"
    RIGHT = "right"
    APART = "apart"  # each channel is a programme of its own, as on a half-track tape

    @property
    def numbers(self) -> tuple[int, ...]:
        """The number of the channel that each programme is heard on."""
        return {"mix": (ALL,), "left": (LEFT,), "right": (RIGHT,), "apart": (LEFT, RIGHT)}[self]


@dataclass(frozen=True, slots=True)
class Transfer:
    """What a person has said of how a recording is to be heard."""

    channels: Channels | None = None
    """None leaves the choice to the analysis."""
    speed: float = 1.0
    """How many times faster the file must be played to sound right."""

    @property
    def key(self) -> str:
        """Text for a file name that tells this transfer from any other. It is empty if nothing was said."""
        return (f"-{self.channels}" if self.channels else "") + (f"-x{self.speed}" if self.speed != 1 else "")


AS_FOUND = Transfer()


def programme_called(text: str) -> int:
    """Return the programme that "left" or "right" names, or 0 for no text. Others raise `ValueError`."""
    numbers = {"": ALL, "l": LEFT, "r": RIGHT, "1": LEFT, "2": RIGHT} | {
        name: number for number, name in SIDE_NAMES.items()
    }
    if (number := numbers.get(text.strip().lower())) is None:
        raise ValueError(f"“{text}” is not a channel. Give left or right, or nothing.")
    return number


def checked_speed(speed: float) -> float:
    """Round a speed to a hundredth of a per cent, and refuse one beyond the limits."""
    if not SLOWEST <= speed <= FASTEST:
        raise VocalorgError(f"A speed must lie between {SLOWEST:.0%} and {FASTEST:.0%} of the file's own.")
    return round(float(speed), 4)


def speed_called(text: str) -> float:
    """Read a speed as people give it: "104%", "+4%", "-2,5%", "half", "double" or "normal"."""
    typed = text.strip().lower().replace("\N{MINUS SIGN}", "-")
    if typed in _NAMED_SPEEDS:
        return _NAMED_SPEEDS[typed]
    try:
        share = float(typed.removesuffix("%").replace(",", ".")) / 100
    except ValueError:
        share = None
    is_change = typed.startswith(("+", "-"))
    if share is None or not (is_change or SLOWEST <= share <= FASTEST):
        raise VocalorgError(
            f"“{text}” is not a speed. Give half, double, normal, a change such as +4% or -2.5%, or a "
            f"percentage from {SLOWEST:.0%} to {FASTEST:.0%}."
        )
    return checked_speed(1 + share if is_change else share)


def speed_text(speed: float) -> str:
    """Write a speed as the percentage that `speed_called` reads."""
    return f"{round(100 * speed, 2):g}%"
