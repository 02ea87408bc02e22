"""Which parts a decision applies to. Decisions hold spans, so they outlive any set of parts."""

from collections.abc import Sequence

from vocalorg.library.analysis.file_analysis import PartModels
from vocalorg.library.model.records import Decision, Kind, Part
from vocalorg.timeline import Span


def mostly_inside(inner: Span, outer: Span) -> bool:
    return inner.overlap(outer) > inner.length / 2


def one_voice(parts: Sequence[Part]) -> bool:
    return len({part.voice_number for part in parts}) <= 1


def attribute(
    recording: int, models: PartModels, decisions: Sequence[Decision]
) -> tuple[tuple[Part, ...], tuple[Decision, ...]]:
    """The recording's parts with their names and rejections, and the names that fit no part."""
    parts = [
        Part(start, end, recording, sung, sample, voice_number, voice)
        for (start, end, sung, sample, voice_number), voice in zip(models.parts, models.voices)
    ]
    said = [decision for decision in decisions if decision.kind is Kind.SINGER]
    if not said:
        return tuple(parts), ()
    latest: list[dict[int | None, Decision]] = [{} for _ in parts]
    unplaced = []
    # The narrowest decision about a singer has the last word, and among equals the newest.
    for decision in sorted(said, key=lambda d: (-round(d.length), d.id)):
        covered = [n for n, part in enumerate(parts) if mostly_inside(part, decision)]
        if decision.is_name and not (
            covered
            and one_voice([parts[n] for n in covered])
            and not any(_disputed(parts[n], decision, said) for n in covered)
        ):
            unplaced.append(decision)
            continue
        for n in covered:
            latest[n][decision.singer] = decision
    for n, (part, verdicts) in enumerate(zip(parts, latest)):
        names = tuple(decision for decision in verdicts.values() if decision.is_name)
        rejections = tuple(decision for decision in verdicts.values() if not decision.is_name)
        parts[n] = Part(
            part.start,
            part.end,
            recording,
            part.sung,
            part.sample,
            part.voice_number,
            part.voice,
            names,
            rejections,
        )
    return tuple(parts), tuple(unplaced)


def _disputed(part: Part, name: Decision, said: Sequence[Decision]) -> bool:
    """Whether the part has grown over a passage that was given to somebody else, or denied this singer."""
    return any(
        (other.singer != name.singer) == other.is_name
        and mostly_inside(other, part)
        and not mostly_inside(other, name)
        for other in said
    )
