"""Voices lifted out of finished records by network 1: more real singers, each known by the artist's name."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from training.voiceprint import separator
from training.voiceprint.banks import Track
from training.voiceprint.mixer import LabelledTrack, power_of
from training.voiceprint.networks import Separator
from training.voiceprint.records import is_song
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import FFT_SIZE, GROUP, HOP, filters
from vocalorg.methods.voiceprint.networks import STEP

SURE_ABOVE = 0.8
LEAST_FRAMES = 400


def _masked(samples: FloatArray, mask: FloatArray) -> FloatArray:
    window = torch.hann_window(FFT_SIZE)
    spectrum = torch.stft(
        torch.from_numpy(samples[HOP // 2 :]), FFT_SIZE, HOP, window=window, return_complex=True
    )
    spread = filters() / (filters().sum(axis=1, keepdims=True) + 1e-9)
    return torch.istft(spectrum * torch.from_numpy(spread @ mask.T), FFT_SIZE, HOP, window=window).numpy()


def separated_tracks(mixes: list[LabelledTrack], network: Separator) -> Iterator[tuple[Track, FloatArray]]:
    """Yield each record's separated voice, from the frames where network 1 and the labels both find one."""
    for take in mixes:
        if take.source == "classical" and not is_song(take):
            continue
        frames = len(take.voice) // GROUP * GROUP
        samples = take.bank.read(take.track, 0, frames * HOP)
        activity, mask = separator.run(network, power_of(samples)[np.newaxis])
        sure = uniform_filter1d(activity[0, :, 0].repeat(STEP), 25) > SURE_ABOVE
        sung = (sure & (take.voice[:frames] > 0))[:-1]
        if sung.sum() >= LEAST_FRAMES:
            voice = _masked(samples, mask[0]).reshape(-1, HOP)[sung]
            yield take.bank.tracks[take.track], voice.ravel()
