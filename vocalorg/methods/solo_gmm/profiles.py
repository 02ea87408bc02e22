"""Singers' models, and parts' scores against them. Both are slow to work out, so both are remembered."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.matching.space import Memos
from vocalorg.methods.solo_gmm import shipped
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.parts import PartVoice, adapted, rows_of

ALLOWANCE = 0.3
"""This, divided by the number of performances in a singer's model, is added to a score. A model of one song
fits everybody worse, the singer's other songs included."""
USUAL_CONTRAST = 3.5
"""The contrast of an accompanied song. Unaccompanied or unusual voices reach twice that, and strangers of
their kind score high with them, so their scores are scaled down to it."""
MOST_KEPT = 4096
"""So many models are remembered. The longest unused goes first."""


@dataclass
class _Profile:
    table: FloatArray
    scores: dict[bytes, float] = field(default_factory=dict)


class Profiles:
    """The models of one collection's singers, by the parts that each was built from."""

    def __init__(self, voices: Sequence[bytes], keys: IntArray, memos: Memos) -> None:
        self._voices, self._keys, self._memos = voices, keys, memos
        self._profile = lru_cache(MOST_KEPT)(self._load_or_fit)

    def scores(
        self, voices: Sequence[bytes], members: IntArray, weights: FloatArray, *, half: bool = False
    ) -> FloatArray:
        """Score each voice by equation 24 against the singer who has these rows, or `half` of whose they
        are."""
        profile = self._profile(tuple(members.tolist()), tuple(weights.tolist()), half)
        allowance = ALLOWANCE / max(float(weights.sum()), 1)
        for voice in voices:
            if voice not in profile.scores:
                part = PartVoice.from_row(rows_of([voice])[0])
                scale = USUAL_CONTRAST / max(part.contrast, USUAL_CONTRAST)
                profile.scores[voice] = scale * (float(part.ratios(profile.table[None])[0]) + allowance)
        return np.array([profile.scores[voice] for voice in voices])

    def _load_or_fit(self, members: tuple[int, ...], weights: tuple[float, ...], half: bool) -> _Profile:
        keys = self._keys[list(members)]
        name = hashlib.sha256(keys.tobytes() + repr(weights).encode()).hexdigest()
        # Filed under the lowest key, a singer's saved model is mostly replaced as their parts grow.
        memo = f"{'half' if half else 'singer'}{int(keys.min()):+x}"
        saved = self._memos.memo(memo)
        if saved and str(saved["name"]) == name:
            return _Profile(saved["table"])
        heard = [PartVoice.from_row(row).singing for row in rows_of([self._voices[row] for row in members])]
        table = adapted(heard, weights, Mixture(shipped.weights()["universal"])).table
        self._memos.save_memo(memo, {"name": np.array(name), "table": table})
        return _Profile(table)
