import numpy as np
import pytest

from tests.tiny_model import FEATURES, install_model, write_model
from vocalorg import VocalorgError, speaker_models
from vocalorg.speaker_models import installing


def stored(data_folder):
    return sorted(path.name for path in (data_folder / "models").iterdir())


def test_a_model_is_copied_replaced_and_removed(tmp_path, data_folder):
    first = install_model(tmp_path, "first")
    (tmp_path / "first.onnx").unlink()
    assert speaker_models.listed() == [(first, True), (speaker_models.RECOMMENDED.record, False)]

    second = install_model(tmp_path, "second", seed=1)
    assert stored(data_folder) == [second.path.name, "installed.json"]
    with pytest.raises(VocalorgError, match="The installed one is “second”"):
        speaker_models.remove("first")

    speaker_models.remove("second")
    assert (speaker_models.installed_model(), stored(data_folder)) == (None, [])


def text(path):
    path.write_text("<html>Please sign in</html>")


def cut_short(path):
    path.write_bytes(write_model(path).read_bytes()[:5000])


RANDOM = np.random.default_rng(0).normal(size=(FEATURES, 32))
UNSUITABLE = {
    "not an ONNX model": text,
    "or is damaged": cut_short,
    "not any number of frames of 80": lambda path: write_model(path, shape=("N", "T", 40)),
    r"shape \[1, 200, 80\]": lambda path: write_model(path, shape=(1, 200, 80)),
    "sample_rate is “8000”": lambda path: write_model(path, metadata={"sample_rate": "8000"}),
    "“per_feature”": lambda path: write_model(path, metadata={"feature_normalize_type": "per_feature"}),
    "not finite": lambda path: write_model(path, second=RANDOM * np.nan),
    "same answer": lambda path: write_model(path, second=np.ones_like(RANDOM)),
    "the same answer for": lambda path: write_model(path, second=np.zeros_like(RANDOM)),
    "not one vector": lambda path: write_model(path, second=RANDOM[:, :2]),
    "cannot tell the demo's voices apart": lambda path: write_model(path, second=RANDOM),
    "in another file": lambda path: write_model(path, save_as_external_data=True, location="weights.bin"),
}


@pytest.mark.parametrize("reason", UNSUITABLE)
def test_a_file_that_is_no_speaker_model_is_refused(reason, tmp_path, data_folder, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where ONNX Runtime would find weights that are kept in another file
    UNSUITABLE[reason](tmp_path / "wrong.onnx")

    with pytest.raises(VocalorgError, match=f"wrong.onnx cannot be used .*{reason}"):
        speaker_models.add("wrong.onnx")

    assert stored(data_folder) == []


def test_a_refusal_leaves_the_installed_model(tmp_path, monkeypatch):
    model = install_model(tmp_path)
    monkeypatch.setattr(installing, "MOST_BYTES", 1000)

    with pytest.raises(VocalorgError, match="the limit is"):
        install_model(tmp_path, "huge")
    with pytest.raises(VocalorgError, match="There is no file"):
        speaker_models.add(tmp_path)

    assert speaker_models.installed_model() == model


def test_the_metadata_of_sherpa_onnx_is_accepted(tmp_path):
    metadata = {"framework": "wespeaker", "sample_rate": "16000", "normalize_samples": "0", "language": "en"}

    assert speaker_models.add(write_model(tmp_path / "we.onnx", metadata=metadata)).name == "we"
