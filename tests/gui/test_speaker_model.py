import pytest

from tests.tiny_model import install_model, local_hub, on_the_hub, use_hub, write_model
from vocalorg import speaker_models
from vocalorg.gui.actions import Command
from vocalorg.speaker_models import installing


@pytest.fixture
def two_songs(library, collection):
    for path in collection.all_songs[2:]:
        path.unlink()
    library.add()


def test_the_offer_is_made_once_and_declining_fetches_nothing(start, library, data_folder):
    user = start(library.folder)
    assert "huggingface.co" in user.reads()

    user.click("No, thanks")
    user.session.preferences.save()

    assert "huggingface.co" not in user.reads() + start(library.folder).reads()
    assert not (data_folder / "models").exists()


def test_one_click_gets_the_model_and_the_recordings_are_heard_again(
    two_songs, user, library, tmp_path, monkeypatch
):
    content = write_model(tmp_path / "tiny.onnx").read_bytes()
    monkeypatch.setattr(installing, "RECOMMENDED", on_the_hub(content))
    with local_hub(content) as (address, requests):
        use_hub(monkeypatch, address)
        assert requests == []
        user.click("Download it")

    assert "“tiny” is installed" in user.reads()
    assert library.speaker_model is None and library.improvable() == [] and library.speaker_model
    user.click("Remove…")
    user.click("Remove")
    assert speaker_models.installed_model() is None and user.session.library.speaker_model is None


def test_a_refusal_is_shown_in_the_dialog(user, collection):
    user.menu(Command.SPEAKER_MODEL)
    user.click("Add from a file…")
    user.choose(collection.broken)

    assert "broken.mp3 cannot be used as a speaker model" in user.reads()


def test_a_model_from_another_program_is_noticed_and_the_work_can_be_resumed(
    two_songs, user, library, tmp_path
):
    with user.busy_cores():
        install_model(tmp_path)
        user.wait(lambda: user.window.adding.running)
        user.click("Cancel analysis", settle=False)
    user.settle()
    assert "Stopped, with 2 files waiting" in user.reads()

    user.click("Resume analysis")

    assert library.improvable() == [] and "waiting" not in user.reads()
