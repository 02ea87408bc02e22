"""From a stream of samples to segments, and to the timed frames from which voices are modelled."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.features import with_context
from vocalorg.methods.protocol import Analysis
from vocalorg.methods.solo_gmm import spectra
from vocalorg.methods.solo_gmm.segmenter import Segmenter
from vocalorg.timeline import Span, inside, segments_from_frames

CHUNK = 15_000
"""Frames segmented at once, so that the models adapt to about a song (five minutes) of a long tape."""
KEPT = 2
"""One frame in so many is evidence. Closer frames overlap, and add little."""


def analyse(blocks: Iterable[FloatArray], filters: FloatArray, segmenter: Segmenter) -> Analysis:
    samples = 0

    def counted() -> Iterator[FloatArray]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            yield block

    kinds, ratios = [np.zeros(0, np.int8)], [np.zeros(0, np.float16)]
    frames = [np.zeros((0, spectra.VOICE_BANDS), np.float16)]
    pieces = spectra.fine_power(counted(), filters)
    for power, own in with_context(pieces, step=CHUNK, context=spectra.LEVEL_FRAMES):
        vocal, ratio = segmenter.sung(power)
        kinds.append(vocal[own].astype(np.int8))
        ratios.append(ratio[own][::KEPT].astype(np.float16))
        frames.append(spectra.log_mel(power[own][::KEPT]).astype(np.float16))
    duration = samples / SAMPLE_RATE
    segments = segments_from_frames(np.concatenate(kinds), hop=spectra.FRAME_SECONDS, duration=duration)
    return Analysis(segments, {"frames": np.concatenate(frames), "ratios": np.concatenate(ratios)})


def frames_in(evidence: Arrays, spans: Sequence[Span]) -> tuple[FloatArray, FloatArray]:
    """The log mel energies kept of some stretches, and how much more vocal than not each frame sounds."""
    chosen = inside((np.arange(len(evidence["frames"])) * KEPT + 0.5) * spectra.FRAME_SECONDS, spans)
    return evidence["frames"][chosen], evidence["ratios"][chosen]
