"""Real recordings whose singers are known, analysed once and kept in a work folder."""

import csv
import pickle
from dataclasses import dataclass
from pathlib import Path

from vocalorg.arrays import Arrays
from vocalorg.audio.decoding import AudioFile
from vocalorg.methods.protocol import LEAST_SINGING, Analysis, Encoder
from vocalorg.timeline import SegmentKind, Span, spans_of, total_length

TABLES = {
    "fma": "train/fma.csv",
    "magnatune": "dev/magnatune/singers.csv",
    "karaoke": "dev/karaoke/singers.csv",
    "records": "dev/records/singers.csv",
    "strangers": "dev/strangers/artists.csv",
    "songs": "dev/songs/voice.csv",
}
PROLIFIC = "jonathan-coulton"
"""Eleven of the whole songs are by one singer. This is how their file names start."""


@dataclass(frozen=True)
class Recording:
    """An analysed recording and its singer."""

    singer: str
    analysis: Analysis


@dataclass(frozen=True)
class Clip:
    """A passage of a recording, which stands for one part of a library."""

    singer: str
    voice: bytes
    evidence: Arrays
    sung: list[Span]


def analysed(corpus: Path, name: str, encoder: Encoder, kept: Path) -> list[Recording]:
    """Return the recordings of one of the `TABLES`. `kept` is the file that holds them for the next run."""
    if not kept.exists():
        table = corpus / TABLES[name]
        with table.open(encoding="utf-8", newline="") as stream:
            rows = {row["path"]: row for row in csv.DictReader(stream)}
        recordings = []
        for path, row in rows.items():
            singer = row.get("singer") or row.get("artist") or (PROLIFIC if PROLIFIC in path else path)
            with AudioFile(str(table.parent / path)) as audio:
                recordings.append(Recording(singer, encoder.analyse(audio.blocks())))
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(recordings))
    return pickle.loads(kept.read_bytes())


def clip_of(recording: Recording, encoder: Encoder, span: Span | None = None) -> Clip | None:
    """Return a passage of a recording, or all of it. Return None if it has too little singing for a part."""
    segments, evidence = recording.analysis.segments, recording.analysis.evidence
    sung, unsung = (spans_of(segments, kind, span) for kind in (SegmentKind.VOCAL, SegmentKind.NON_VOCAL))
    voice = encoder.voice(evidence, sung=sung, unsung=unsung) if total_length(sung) >= LEAST_SINGING else None
    return Clip(recording.singer, voice, evidence, sung) if voice else None
