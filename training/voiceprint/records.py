"""Produced music: which of it can serve as accompaniment, and where the rest is sung."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from training.voiceprint.banks import Bank, read_table
from training.voiceprint.studio import Draw, Take
from vocalorg.methods.voiceprint.inputs import FRAME_SECONDS, HOP

SONG_GENRES = ("pop", "rock")
"""In the other genres the corpus's labels often take an oboe or a synthesiser for a voice."""


def labelled_mixes(corpus: Path, work: Path) -> list[Take]:
    spans = defaultdict(list)
    for row in read_table(corpus / "train" / "mixes-voice.csv"):
        spans[row["path"]].append([round(float(row[edge]) / FRAME_SECONDS) for edge in ("start", "end")])
    bank = Bank(work, "mixes")
    takes = []
    for number, track in enumerate(bank.tracks):
        voice = np.zeros(bank.lengths[number] // HOP, np.float32)
        for start, end in spans[track.name]:
            voice[start:end] = 1
        takes.append(Take(bank, number, voice))
    return takes


def instrumentals(work: Path, name: str) -> list[Take]:
    bank = Bank(work, name)
    return [Take(bank, number, np.zeros(length // HOP, np.float32)) for number, length in enumerate(bank.lengths)]


def first_material(corpus: Path, work: Path) -> tuple[Draw, Draw]:
    """Backings and sung records, by the corpus's labels alone."""
    backings = [take for take in instrumentals(work, "accompaniment") if not take.held_out]
    return (
        Draw(
            (0.3, [take for take in backings if take.source == "mir-1k"]),
            (0.35, [take for take in backings if take.source != "mir-1k"]),
            (0.35, instrumentals(work, "games")),
        ),
        Draw((1, [take for take in labelled_mixes(corpus, work) if take.source in SONG_GENRES])),
    )
