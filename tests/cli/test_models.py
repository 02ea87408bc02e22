from tests.tiny_model import local_hub, on_the_hub, use_hub, write_model
from vocalorg import speaker_models
from vocalorg.speaker_models import installing


def test_a_model_is_mentioned_added_used_and_removed(vocalorg, collection, tmp_path):
    assert [(row["installed"], row["licence"]) for row in vocalorg("models")] == [(False, "Apache-2.0")]
    assert vocalorg.text("add", collection.clip(0)).count("vocalorg models get") == 1
    assert "cannot be used as a speaker model" in vocalorg.error("models", "add", collection.broken)

    assert vocalorg("models", "add", write_model(tmp_path / "tiny.onnx"))["installed"]
    for path in collection.all_songs[1:]:
        path.unlink()
    said = vocalorg.text("add")
    assert "Analysed 2 recordings again" in said and "models get" not in said
    assert [row["installed"] for row in vocalorg("models")] == [True, False]

    assert "“tiny”" in vocalorg.error("models", "remove", "other")
    assert not vocalorg("models", "remove", "tiny")["installed"]
    assert vocalorg("add")["speaker_model"] is None


def test_get_downloads_the_recommended_model_and_doctor_notices_damage(vocalorg, tmp_path, monkeypatch):
    content = write_model(tmp_path / "tiny.onnx").read_bytes()
    monkeypatch.setattr(installing, "RECOMMENDED", on_the_hub(content))
    monkeypatch.setattr("vocalorg.cli.doctor.METHODS", {})
    with local_hub(content) as (address, _):
        use_hub(monkeypatch, address)
        assert vocalorg("models", "get")["licence"] == "MIT"
    assert [row["ok"] for row in vocalorg("doctor") if row["check"] == "speaker model"] == [True]

    speaker_models.installed_model().path.write_bytes(content[:-1])

    result = vocalorg.run("doctor")
    assert result.exit_code == 1 and "is damaged" in result.stdout
