import hashlib

import numpy as np

from training.voiceprint.probe import probe
from vocalorg.arrays import unit
from vocalorg.methods.voiceprint import make_encoder, networks
from vocalorg.methods.voiceprint.inputs import WEIGHTS, mel_power


def test_the_product_makes_of_a_sound_what_training_made_of_it():
    """The tolerances leave room for eight bits, and none for other features."""
    trained = np.load(WEIGHTS / "probe.npz")

    power = np.concatenate(list(mel_power([probe()])))
    activity, mask = networks.shipped().separate(power)
    vectors, weights = networks.shipped().embed(power, mask)

    np.testing.assert_allclose(power.mean(axis=0), trained["power"], rtol=1e-3)
    assert abs(activity - trained["activity"]).mean() < 0.03
    assert abs(mask.mean(axis=0) - trained["mask"]).mean() < 0.01
    assert unit(weights @ vectors) @ trained["voice"] > 0.98


def test_the_version_follows_the_weights():
    shipped = b"".join(path.read_bytes() for path in sorted(WEIGHTS.glob("*.onnx")))

    assert make_encoder().version.endswith(hashlib.sha256(shipped).hexdigest()[:10])
    assert len(shipped) < 15_000_000
