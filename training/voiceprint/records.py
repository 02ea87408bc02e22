"""Produced music: which of it can serve as accompaniment, and where the rest is sung."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import find_objects, label, maximum_filter1d

from training.voiceprint.banks import Bank, Track, read_table
from training.voiceprint.mixer import LabelledTrack, TrackSampler
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import FRAME_SECONDS, HOP

SONG_GENRES = ("pop", "rock")
"""The genres whose labels are trusted. In others they often take an oboe or a synthesiser for a voice."""
MOSTLY_SUNG = 0.8
"""In any genre, a clip with more than this share labelled as sung is believed."""
CLASSICAL_WITH_VOICES = ("Altri Stromenti", "American Bach Soloists", "Bezdin Ensemble", "John Fleagle")
"""Classical artists who may really sing. Other classical clips are taken for instrumentals."""
LEAST_INTERLUDE = 300
"""The fewest frames without a voice that are used as accompaniment."""
CLEARANCE = 50
"""Frames kept between an interlude and any labelled voice."""


def labelled_mixes(corpus: Path, work: Path) -> list[LabelledTrack]:
    """Return the corpus's produced records, each with its model-labelled frames of voice."""
    spans = defaultdict(list)
    for row in read_table(corpus / "train" / "mixes-voice.csv"):
        spans[row["path"]].append([round(float(row[edge]) / FRAME_SECONDS) for edge in ("start", "end")])
    bank = Bank(work, "mixes")
    takes = []
    for number, track in enumerate(bank.tracks):
        voice = np.zeros(bank.lengths[number] // HOP, np.float32)
        for start, end in spans[track.name]:
            voice[start:end] = 1
        takes.append(LabelledTrack(bank, number, voice))
    return takes


def is_song(take: LabelledTrack) -> bool:
    """Whether a record's voice labels can be believed, going by its genre and by how much is sung."""
    return take.source in SONG_GENRES or take.voice.mean() > MOSTLY_SUNG


def interludes(mixes: list[LabelledTrack]) -> Iterator[tuple[Track, FloatArray]]:
    """Yield the stretches of records in which nobody sings, as tracks with their samples."""
    for take in mixes:
        track = take.bank.tracks[take.track]
        if take.source == "classical" and not is_song(take) and take.person not in CLASSICAL_WITH_VOICES:
            yield track, take.bank.read(take.track)
            continue
        for (frames,) in find_objects(label(maximum_filter1d(take.voice, 2 * CLEARANCE + 1) == 0)[0]):
            if frames.stop - frames.start >= LEAST_INTERLUDE:
                yield (
                    track,
                    take.bank.read(take.track, frames.start * HOP, (frames.stop - frames.start) * HOP),
                )


def instrumentals(work: Path, name: str) -> list[LabelledTrack]:
    """Return the tracks of the named bank, labelled as having no voice."""
    bank = Bank(work, name)
    return [
        LabelledTrack(bank, number, np.zeros(length // HOP, np.float32))
        for number, length in enumerate(bank.lengths)
    ]


def backings(work: Path) -> TrackSampler:
    """Return a sampler of all the accompaniment that is not held out."""
    given = [take for take in instrumentals(work, "accompaniment") if not take.held_out]
    found = instrumentals(work, "interludes")
    return TrackSampler(
        (0.22, [take for take in given if take.source == "mir-1k"]),
        (0.24, [take for take in given if take.source != "mir-1k"]),
        (0.2, instrumentals(work, "games")),
        (0.2, [take for take in found if take.source in SONG_GENRES]),
        (0.14, [take for take in found if take.source not in SONG_GENRES]),
    )


def sung_records(mixes: list[LabelledTrack]) -> TrackSampler:
    """Return a sampler of the songs, with the frames near each change of label marked as doubtful.

    The labels run on after a phrase and bridge its pauses, so their edges cannot be trusted.
    """
    songs = [take for take in mixes if is_song(take)]
    edges = (maximum_filter1d(abs(np.diff(take.voice, prepend=take.voice[0])), 15) > 0 for take in songs)
    return TrackSampler(
        (1, [replace(take, voice=np.where(near, np.nan, take.voice)) for take, near in zip(songs, edges)])
    )
