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
"""One frame in this many is kept as evidence. Closer frames overlap, and add little."""
DEPTH_STEP = np.float32(0.07)
"""The step in which a log energy is stored in one byte: 0.3 dB, which gives a range of 77 dB."""


def analyse(blocks: Iterable[FloatArray], filters: FloatArray, segmenter: Segmenter) -> Analysis:
    """Segment a stream of mono samples, and keep the frames from which any part's voice can be modelled."""
    samples = 0

    def counted() -> Iterator[FloatArray]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            yield block

    kinds = [np.zeros(0, np.int8)]
    kept = [kept_of(np.zeros((0, spectra.FINE_BANDS), np.float32), np.zeros(0))]
    pieces = spectra.fine_power(counted(), filters)
    for power, own in with_context(pieces, step=CHUNK, context=spectra.LEVEL_FRAMES):
        vocal, ratios = segmenter.sung(power)
        kinds.append(vocal[own].astype(np.int8))
        kept.append(kept_of(power[own], ratios[own]))
    duration = samples / SAMPLE_RATE
    segments = segments_from_frames(np.concatenate(kinds), hop=spectra.FRAME_SECONDS, duration=duration)
    return Analysis(segments, {name: np.concatenate([chunk[name] for chunk in kept]) for name in kept[0]})


def kept_of(power: FloatArray, ratios: FloatArray) -> Arrays:
    """Pack fine-band power of shape (frames, FINE_BANDS) and its vocal log-likelihood ratios as evidence.

    Each band is stored as its depth below the frame's loudest band, which no gain changes.
    """
    energies = spectra.log_mel(power[::KEPT])
    peaks = energies.max(axis=1)
    depths = np.minimum((peaks[:, None] - energies) / DEPTH_STEP, 255).round().astype(np.uint8)
    return {"peaks": peaks, "depths": depths, "ratios": ratios[::KEPT].astype(np.float16)}


def frames_in(evidence: Arrays, spans: Sequence[Span]) -> tuple[FloatArray, FloatArray]:
    """Unpack the evidence within the spans.

    Returns log mel energies of shape (frames, VOICE_BANDS), and each frame's vocal log-likelihood ratio.
    """
    chosen = inside((np.arange(len(evidence["peaks"])) * KEPT + 0.5) * spectra.FRAME_SECONDS, spans)
    energies = evidence["peaks"][chosen, None] - DEPTH_STEP * evidence["depths"][chosen]
    return energies, evidence["ratios"][chosen]
