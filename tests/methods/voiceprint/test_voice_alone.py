import numpy as np
import pytest

from tests.collection import write
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.excerpts import open_named, passage_blocks
from vocalorg.audio.filtering import Filter
from vocalorg.demo.synthesis import backing, song
from vocalorg.methods.voiceprint import voice_alone as module
from vocalorg.methods.voiceprint.inputs import BANDS, HOP
from vocalorg.methods.voiceprint.isolation import MASK_FLOOR, isolate_voice
from vocalorg.methods.voiceprint.voice_alone import CHUNK_SAMPLES, voice_alone


def alone(*blocks):
    return np.concatenate([np.zeros(0, np.float32), *voice_alone(blocks)])


def decibels(wanted, got):
    """How far the wanted sound stands above all else."""
    return 10 * np.log10(wanted.var() / (got - wanted).var())


@pytest.mark.parametrize(("level", "gain"), [(1, 1), (0, MASK_FLOOR)])
def test_an_even_mask_only_scales_the_sound(level, gain):
    noise = np.random.default_rng(0).normal(size=20 * HOP - 7).astype(np.float32)

    assert isolate_voice(noise, np.full((20, BANDS), level, np.float32)) == pytest.approx(
        gain * noise, abs=1e-4
    )


def test_a_mask_acts_at_its_own_time_and_pitch():
    time = np.arange(100 * HOP, dtype=np.float32) / SAMPLE_RATE
    low, high = np.sin(2 * np.pi * 300 * time), np.sin(2 * np.pi * 5000 * time)
    mask = np.zeros((100, BANDS), np.float32)
    mask[:50, : BANDS // 2] = 1

    sound = isolate_voice(low + high, mask)

    first, second = slice(3 * HOP, 48 * HOP), slice(52 * HOP, 97 * HOP)
    assert sound[first] == pytest.approx((low + MASK_FLOOR * high)[first], abs=0.01)
    assert sound[second] == pytest.approx((MASK_FLOOR * (low + high))[second], abs=0.01)


def test_the_accompaniment_is_turned_down_whatever_the_blocks():
    band = backing(3, 12.0)
    voice = song(0, 0, seconds=12.0, backing_seed=3) - band
    mix = voice + 2 * band

    heard = alone(mix)

    assert decibels(voice, heard) > decibels(voice, mix) + 3
    assert alone(*np.array_split(mix, 37)) == pytest.approx(heard, abs=1e-6)


@pytest.mark.parametrize("length", [0, 1, 500, CHUNK_SAMPLES, CHUNK_SAMPLES + module.CONTEXT * HOP + 1])
def test_silence_of_any_length_stays_as_it_is(length):
    assert np.array_equal(alone(np.zeros(length, np.float32)), np.zeros(length))


def test_chunks_that_disagree_are_joined_without_a_click(monkeypatch):
    gains = iter([1.0, 0.2, 1.0])
    monkeypatch.setattr(module, "_isolated", lambda samples: samples * next(gains))

    heard = alone(np.ones(3 * CHUNK_SAMPLES, np.float32))

    assert heard.min() == pytest.approx(0.2) and abs(np.diff(heard)).max() < 0.001


@pytest.mark.parametrize("speed", [1.0, 2.0])
def test_a_filtered_passage_keeps_its_place_and_reads_little_else(speed, tmp_path):
    path, heard = write(tmp_path / "tone.wav", np.sin(np.arange(60 * SAMPLE_RATE) / 20) / 2), []

    def unchanged(blocks):
        for block in blocks:
            heard.append(len(block))
            yield block

    def read(through):
        with open_named(path) as sound:
            return np.concatenate(
                [*passage_blocks(sound, 50, 53, rate=SAMPLE_RATE, channels=1, through=through)]
            )

    plain, filtered = read(None), read(Filter(unchanged, speed))

    assert len(filtered) == len(plain) and abs(filtered - plain)[200:-200].max() < 0.01
    assert sum(heard) == pytest.approx(7 * SAMPLE_RATE / speed, abs=2)
