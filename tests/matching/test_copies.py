import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.audio.sounds import at_rate, decode, encode, tone
from vocalorg.audio.fingerprint import Fingerprinter
from vocalorg.demo.synthesis import backing, song
from vocalorg.matching.copies import MOST_CANDIDATES, candidates, compare, signature

SONG = song(0, 1, seconds=30, backing_seed=7)
BACKING = backing(7, 30)


def fingerprint(samples):
    fingerprinter = Fingerprinter()
    fingerprinter.feed(samples)
    return fingerprinter.result()


def same_performance(one, other):
    return compare(one, other).same_performance


def are_copies(one, other):
    prints = [fingerprint(one), fingerprint(other)]
    likely = candidates(list(map(signature, prints)), np.arange(2))
    return bool(likely) and same_performance(*prints) and same_performance(*reversed(prints))


def noise(seed, seconds=30):
    return np.random.default_rng(seed).normal(0, 0.1, seconds * 16_000)


@pytest.mark.parametrize(("name", "codec", "rate"), [("a.mp3", "libmp3lame", 22_050), ("a.aac", "aac", 8000)])
def test_a_quieter_copy_in_another_format_is_recognised(tmp_path, name, codec, rate):
    copy = encode(tmp_path / name, at_rate(SONG, rate) / 10, rate, codec, bit_rate=32_000)

    assert are_copies(SONG, decode(copy)[0])


@given(st.integers(6, 30), st.tuples(*2 * [st.integers(0, 100_000)]), st.floats(0.01, 2))
def test_level_and_silence_at_the_ends_make_no_difference(seconds, silences, level):
    clip = SONG[-seconds * 16_000 :]

    assert are_copies(clip, level * np.pad(clip, silences))
    delay = compare(fingerprint(clip), fingerprint(level * np.pad(clip, silences))).delay
    assert delay == pytest.approx(silences[0] / 16_000, abs=0.03)


def test_minutes_of_silence_make_no_difference():
    assert are_copies(SONG, np.pad(SONG, (90 * 16_000, 150 * 16_000)))


def test_a_long_tape_with_one_other_song_or_one_more_is_no_copy_but_with_a_dropout_it_is():
    tape = np.random.default_rng(0).integers(150, 200, (3600, 12), np.uint8).repeat(8, axis=0)
    other_song, dropout = tape.copy(), tape.copy()
    other_song[8000:8240], dropout[8000:8008] = tape[:240], 0

    for changed, expected in [(other_song, False), (np.r_[tape, tape[:240]], False), (dropout, True)]:
        assert same_performance({"bands": tape}, {"bands": changed}) is expected


@pytest.mark.parametrize(
    "other",
    [
        song(2, 1, seconds=30, backing_seed=7),
        song(0, 2, seconds=30, backing_seed=7),
        BACKING,
        np.r_[SONG[:-80_000], song(2, 1, seconds=30, backing_seed=7)[-80_000:]],
        SONG[:320_000],
    ],
    ids=["another singer", "another take", "the backing alone", "one other verse", "an excerpt"],
)
def test_the_same_backing_does_not_make_a_copy(other):
    assert not same_performance(fingerprint(SONG), fingerprint(other))
    assert not same_performance(fingerprint(other), fingerprint(SONG))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (np.zeros(160_000), np.zeros(170_000)),
        (tone(20, hertz=1000), tone(20, hertz=1000, level=0.2)),
        (noise(1), noise(2)),
        (noise(1, 4), noise(2, 4)),
        (SONG[:100], SONG[:100]),
    ],
    ids=["silence", "line-up tones", "hiss", "brief hiss", "a moment"],
)
def test_recordings_with_nothing_in_them_are_not_copies(one, other):
    assert not same_performance(fingerprint(one), fingerprint(other))


def drawn(count, *, copies, spread):
    """Unrelated signatures, followed by disturbed copies of some."""
    random = np.random.default_rng(0)
    rows = random.normal(0, 11, (count, len(signature(fingerprint(SONG)))))
    rows = np.r_[rows, rows[copies] + random.normal(0, 11 * spread, rows[copies].shape)]
    return [row.tobytes() for row in rows.round().astype(np.int8)]


def test_copies_are_found_among_thousands_of_one_length_and_only_new_pairs_are_offered():
    signatures = drawn(5000, copies=np.arange(100), spread=0.2)

    assert candidates(signatures, np.arange(5100)) == {(n, 5000 + n) for n in range(100)}
    assert candidates(signatures, np.array([3, 200, 5007])) == {(3, 5003), (7, 5007)}


def test_a_backing_that_hundreds_sing_over_does_not_pair_them_all():
    signatures = drawn(1, copies=np.zeros(500, int), spread=0.3)
    signatures.append(signatures[250])

    pairs = candidates(signatures, np.arange(502))

    assert (250, 501) in pairs
    assert len(pairs) <= 502 * MOST_CANDIDATES
