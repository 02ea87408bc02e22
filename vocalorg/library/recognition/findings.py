"""The whole answer to "who sings in this clip?", in the words that the window and the reports share."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Part, PartId, Recording, Singer, Status, Strength
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.answers import Candidate, Identity, strength_of
from vocalorg.library.recognition.probing import Probe
from vocalorg.wording import percent

NO_VOICE = {
    Status.UNREADABLE: ("Cannot be read", ""),
    Status.TOO_SHORT: ("Too short to tell", "Try a passage with several seconds of singing."),
    Status.NO_VOCALS: ("Nobody sings here", "No singing was found, so there is no voice to look for."),
}


@dataclass(frozen=True)
class Match:
    """A recording that a query found."""

    recording: Recording
    part: Part
    """The recording's part that matches best."""
    score: float
    """What the matches are ordered by. Higher is closer."""
    chance: float
    """The chance, from 0 to 1, that this part has the query's singer."""
    same_performance: bool = False
    """Whether the file that was asked about is a copy of this recording."""

    @property
    def strength(self) -> Strength:
        return strength_of(self.chance)


@dataclass(frozen=True)
class CloseSinger:
    """One of the likeliest singers for a voice, with the part of theirs that is best to compare it with."""

    candidate: Candidate
    sample: Part


@dataclass(frozen=True)
class Findings:
    """What a library can say of one voice: who it is, and which recordings sound like it."""

    snapshot: Snapshot
    """The library as it was when the search began."""
    probe: Probe
    part: Part | None = None
    """The part that holds the voice, or None if nobody sings in the file."""
    closest: tuple[CloseSinger, ...] = ()
    """The likeliest named singers, however unlikely, apart from those whom a person has rejected."""
    rejected: tuple[Singer, ...] = ()
    """The singers who, a person has said, are not in this part."""
    matches: tuple[Match, ...] = ()
    marks: Mapping[PartId, bool] = field(default_factory=dict)
    """Whether a person called a match right or wrong, for those that they judged."""

    @property
    def singer(self) -> Singer | None:
        """The singer who is likely enough to be named, or None for "nobody known"."""
        return Identity(tuple(each.candidate for each in self.closest)).singer

    @property
    def verdict(self) -> str:
        """The answer in a few words, such as "Probably Mary Doyle" or "Nobody known"."""
        if self.part is None:
            return NO_VOICE.get(self.probe.status, NO_VOICE[Status.NO_VOCALS])[0]
        if self.singer:
            return f"Probably {self.singer.label}"
        if self.closest and self.closest[0].candidate.strength is Strength.POSSIBLE:
            return f"Possibly {self.closest[0].candidate.singer.label}"
        return "Nobody known so far" if self.snapshot.statuses[Status.PENDING] else "Nobody known"

    @property
    def explanation(self) -> str:
        """The sentences that give the grounds for the verdict."""
        if self.part is None:
            cause = self.probe.problem or NO_VOICE.get(self.probe.status, NO_VOICE[Status.NO_VOCALS])[1]
            return readable(cause[:1].upper() + cause[1:].removesuffix(".") + ".")
        return " ".join(filter(None, [self._rejection(), self._likelihood(), self._sameness()]))

    def _rejection(self) -> str:
        names = " and ".join(singer.label for singer in self.rejected)
        return (
            f"{names} {'were' if len(self.rejected) > 1 else 'was'} rejected for this part." if names else ""
        )

    def _likelihood(self) -> str:
        if not self.closest:
            if self.rejected:
                return ""
            named = any(each.name for each in self.snapshot.singers.values())
            return "No named singer's voice is known yet." if named else "No singer has been named yet."
        best = self.closest[0].candidate
        if self.singer:
            return f"A {best.strength} match, {percent(best.score)} likely."
        if best.strength is Strength.POSSIBLE:
            return f"It is {percent(best.score)} likely. Listen to be sure."
        others = " of the others" if self.rejected else ""
        return f"The closest{others} is {best.singer.label}, but not close enough."

    def _sameness(self) -> str:
        same = self.probe.twin or next((m.recording for m in self.matches if m.same_performance), None)
        if same is None:
            return ""
        what = "audio" if self.probe.twin else "performance"
        return f"The same {what} is in the library as “{readable(os.path.basename(same.path))}”."
