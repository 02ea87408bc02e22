"""Small ONNX models that stand in for a speaker model, and a hub on this computer that serves one."""

import hashlib
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from vocalorg import speaker_models
from vocalorg.methods.voiceprint.speaker_model import FILTERBANKS, _filterbanks
from vocalorg.speaker_models.checking import SONGS_EACH, trial_songs

FEATURES = 96
REVISION = "0123456789" * 4


@cache
def fitted_weights(seed=0):
    """Random features, averaged over time, and a ridge regression from them to the demo's singers."""
    first = np.random.default_rng(seed).normal(size=(FILTERBANKS, FEATURES))
    banks = [_filterbanks(samples) for samples in trial_songs()]
    pooled = np.array([np.maximum((bank - bank.mean(axis=0)) @ first, 0).mean(axis=0) for bank in banks])
    singers = np.eye(len(banks) // SONGS_EACH).repeat(SONGS_EACH, axis=0)
    return first, np.linalg.solve(pooled.T @ pooled + 10 * np.eye(FEATURES), pooled.T @ singers)


def write_model(path, *, seed=0, second=None, shape=("N", "T", FILTERBANKS), metadata=None, **saving):
    """Write a model that tells the demo's voices apart, unless `second` replaces its last layer."""
    first, fitted = fitted_weights(seed)
    weights = {
        "first": np.resize(first, (shape[-1], FEATURES)),
        "second": fitted if second is None else second,
    }
    nodes = [
        helper.make_node("MatMul", ["feats", "first"], ["mixed"]),
        helper.make_node("Relu", ["mixed"], ["features"]),
        helper.make_node("ReduceMean", ["features"], ["pooled"], axes=[1], keepdims=0),
        helper.make_node("MatMul", ["pooled", "second"], ["embs"]),
    ]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("feats", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("embs", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array.astype(np.float32), name) for name, array in weights.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path, **saving)
    return path


def install_model(folder, name="tiny", seed=0):
    return speaker_models.add(write_model(folder / f"{name}.onnx", seed=seed))


def on_the_hub(content):
    """Describe a file with this content, as `RECOMMENDED` describes the real one."""
    return speaker_models.HubFile(
        name="tiny",
        repository="tests/models",
        revision=REVISION,
        file="tiny.onnx",
        sha256=hashlib.sha256(content).hexdigest(),
        size=len(content),
        licence="MIT",
    )


@contextmanager
def local_hub(content, status=200):
    """Serve one file as the hub does. Yields the address, and a list that collects the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, dict(self.headers)))
            self.send_response(status)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
            thread.join()


def use_hub(monkeypatch, address):
    """Send the hub's client to this address, as the variable HF_ENDPOINT does when it is imported."""
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
