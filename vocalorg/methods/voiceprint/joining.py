"""Fitting the two ears' vectors to a collection, and joining them into one.

One ear is the built-in networks, and the other the speaker model that a user may have added.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray, unit
from vocalorg.matching.crowding import survey
from vocalorg.matching.space import Collection
from vocalorg.matching.whitening import Whitening, fit_whitening
from vocalorg.methods.voiceprint.encoder import sung_blocks
from vocalorg.methods.voiceprint.speaker_evidence import speaker_windows
from vocalorg.methods.voiceprint.voices import built_in_vectors, model_of, speaker_vectors

SAME_VOICE = 0.4
"""Above this cosine of built-in vectors, two parts count as one voice. Few strangers come so close."""
PRIOR_VOICES = 15.0
"""The built-in vectors are centred on singing in general already, and that counts as so many voices."""
WINDOWED_PARTS = 200
"""The windows of at most so many parts are read, to see how a voice varies within a song."""
BLOCKS_A_WINDOW = 3
SPEAKER_SHARE = 0.7
"""What the speaker model counts for in a cosine. From 0.5 to 0.8 did equally well on the development sets."""
FEWEST_VOICES, ENOUGH_VOICES = 3.0, 12.0
"""The speaker model's vectors have a large common part, which only a varied collection can show. So its share
grows from nothing to the whole between these numbers of voices."""
LEAST_HEARD = 2 / 3
"""The speaker model is used once it has heard this share of the parts. The others then match less
strongly."""


@dataclass(frozen=True)
class Joining:
    """The map from voices to unit vectors that was fitted on one collection."""

    built_in: Whitening
    speaker: Whitening
    model_id: bytes
    trust: float
    """From 0, where the speaker model is not used, to 1, where it has its whole share."""
    variety: float
    references: FloatArray
    """The joined vectors among which crowding is measured."""

    def vectors(self, voices: Sequence[bytes]) -> FloatArray:
        built_in = self.built_in.apply(built_in_vectors(voices))
        if not self.trust:
            return built_in
        heard = speaker_vectors(voices, self.model_id)
        speaker = self.speaker.apply(heard) if heard.size else np.zeros((len(voices), len(self.speaker.mean)))
        share = SPEAKER_SHARE * self.trust
        return unit(np.hstack([built_in * (1 - share) ** 0.5, speaker * share**0.5], dtype=np.float32))

    def to_arrays(self) -> Arrays:
        return {
            "built_in_mean": self.built_in.mean,
            "built_in_matrix": self.built_in.matrix,
            "speaker_mean": self.speaker.mean,
            "speaker_matrix": self.speaker.matrix,
            "model_id": np.frombuffer(self.model_id, np.uint8),
            "trust": np.array(self.trust),
            "variety": np.array(self.variety),
            "references": self.references,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Joining":
        return cls(
            built_in=Whitening(arrays["built_in_mean"], arrays["built_in_matrix"]),
            speaker=Whitening(arrays["speaker_mean"], arrays["speaker_matrix"]),
            model_id=arrays["model_id"].tobytes(),
            trust=float(arrays["trust"]),
            variety=float(arrays["variety"]),
            references=arrays["references"],
        )


def usable_model(voices: Sequence[bytes], installed: bytes) -> bytes:
    """Return the installed speaker model's id if it has heard enough of the voices, and else no bytes."""
    heard = sum(model_of(voice) == installed for voice in voices) if installed else 0
    return installed if heard >= LEAST_HEARD * len(voices) else b""


def fit_joining(collection: Collection, keys: IntArray, model_id: bytes) -> Joining:
    """Fit the map to a sample of the collection."""
    found = survey(built_in_vectors(collection.voices), keys, same_voice=SAME_VOICE)
    sample = [collection.voices[row] for row in found.rows.tolist()]
    built_in_windows, model_windows = [], []
    for row in found.references[:WINDOWED_PARTS].tolist():
        collection.checkpoint()
        if read := collection.evidence(row):
            blocks = sung_blocks(*read)
            whole = blocks[: len(blocks) - len(blocks) % BLOCKS_A_WINDOW]
            built_in_windows.append(unit(whole.reshape(-1, BLOCKS_A_WINDOW, blocks.shape[1]).sum(axis=1)))
            if model_id and model_of(collection.voices[row]) == model_id:
                model_windows.append(speaker_windows(*read)[0])
    trust = np.interp(np.log(found.variety), np.log([FEWEST_VOICES, ENOUGH_VOICES]), [0, 1])
    speaker = speaker_vectors(sample, model_id)
    joining = Joining(
        built_in=fit_whitening(
            built_in_vectors(sample), found.shares, built_in_windows, prior_voices=PRIOR_VOICES
        ),
        speaker=fit_whitening(speaker, found.shares, model_windows, prior_voices=0),
        model_id=model_id,
        trust=float(trust) if speaker.any() else 0.0,
        variety=found.variety,
        references=np.zeros((0, 0), np.float32),
    )
    return replace(joining, references=joining.vectors([collection.voices[row] for row in found.references]))
