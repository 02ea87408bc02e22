import pytest

from tests.tiny_model import REVISION, local_hub, on_the_hub, use_hub, write_model
from vocalorg import VocalorgError, speaker_models
from vocalorg.errors import CancelledError
from vocalorg.library import Control


@pytest.fixture
def content(tmp_path):
    """A model that is long enough to arrive in several pieces."""
    return write_model(tmp_path / "tiny.onnx", metadata={"comment": "." * 200_000}).read_bytes()


def test_the_pinned_file_is_fetched_once_with_progress(content, monkeypatch):
    reports = []
    with local_hub(content) as (address, requests):
        use_hub(monkeypatch, address)
        model = speaker_models.get(on_the_hub(content), control=Control(reports.append))
        asked = len(requests)
        speaker_models.get(on_the_hub(content))

    assert (speaker_models.installed_model(), model.path.read_bytes()) == (model, content)
    assert [path for path, _ in requests] == [f"/tests/models/resolve/{REVISION}/tiny.onnx"] * asked
    shares = [report.share for report in reports if report.current.startswith("Downloaded")]
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize(
    ("serve", "status", "message"),
    [
        (lambda content: content[:-1] + b"!", 200, "checksum"),
        (lambda content: content * 2, 200, "checksum"),
        (lambda content: content, 404, "HTTP status 404"),
    ],
)
def test_anything_but_the_right_file_leaves_nothing(
    serve, status, message, content, monkeypatch, data_folder
):
    with local_hub(serve(content), status) as (address, _), pytest.raises(VocalorgError, match=message):
        use_hub(monkeypatch, address)
        speaker_models.get(on_the_hub(content))

    assert [*(data_folder / "models").iterdir()] == []


def test_a_download_can_be_cancelled(content, monkeypatch, data_folder):
    control = Control(lambda progress: progress.share and control.cancel())

    with local_hub(content) as (address, _), pytest.raises(CancelledError):
        use_hub(monkeypatch, address)
        speaker_models.get(on_the_hub(content), control=control)

    assert [*(data_folder / "models").iterdir()] == []


def test_with_no_network_the_error_says_where_to_fetch_the_file(content, monkeypatch):
    with local_hub(content) as (address, _):
        use_hub(monkeypatch, address)

    with pytest.raises(VocalorgError, match=r"not reached.*tiny\.onnx on another computer"):
        speaker_models.get(on_the_hub(content))
