"""From trained networks to the files that ship, in eight bits."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from training.voiceprint import embedder, records, separator
from training.voiceprint.mixer import Mixer, power_of
from training.voiceprint.networks import Embedder, Separator
from training.voiceprint.probe import probe
from training.voiceprint.whitening import fit_whitening
from vocalorg.arrays import FloatArray, unit
from vocalorg.methods.voiceprint.inputs import VIEWS, embedder_views, separator_input

CALIBRATION_CROPS = 64


class ShippedSeparator(nn.Module):
    """Network 1 as it ships, giving probabilities and a mask on amplitude instead of logits."""

    def __init__(self, network: Separator) -> None:
        super().__init__()
        self.network = network

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        activity, mask = self.network(patches)
        root = mask.sigmoid()
        return activity.sigmoid(), root * root


class ShippedEmbedder(nn.Module):
    """Network 2 as it ships, with centring and whitening built in. Its batch is the views of one input.

    Both steps are linear, so they can come before pooling.
    """

    def __init__(self, network: Embedder, mean: FloatArray, whitening: FloatArray) -> None:
        super().__init__()
        self.network = network
        self.whiten = nn.Linear(*whitening.shape).requires_grad_(False)
        spread = (network.centre.running_var + network.centre.eps).sqrt().repeat(len(VIEWS))
        centre = network.centre.running_mean.repeat(len(VIEWS)) / spread + torch.from_numpy(mean).float()
        matrix = torch.from_numpy(whitening).float()
        self.whiten.weight.copy_(matrix.T / spread)
        self.whiten.bias.copy_(-centre @ matrix)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        features, weights = self.network(patches)
        return self.whiten(self.network.project(features).transpose(0, 1).flatten(1)[None]), weights[:1]


class _Crops(quantization.CalibrationDataReader):
    def __init__(self, inputs: Sequence[FloatArray]) -> None:
        self._feeds = iter({"patches": patches} for patches in inputs)

    def get_next(self) -> dict[str, FloatArray] | None:
        return next(self._feeds, None)


def _convolution_nodes(model: onnx.ModelProto) -> list[str]:
    """Return the names of the convolutions, and of the sums and rectifiers between them."""
    names, maps = [], set()
    for node in model.graph.node:
        if node.op_type == "Conv" or (node.op_type in ("Add", "Relu") and maps.intersection(node.input)):
            names.append(node.name)
            maps.update(node.output)
    return names


def write_onnx(network: nn.Module, inputs: Sequence[FloatArray], outputs: Sequence[str], path: Path) -> None:
    """Export a network to ONNX and quantise it, calibrating on `inputs`.

    Weights keep to seven bits, since processors without VNNI overflow on eight.
    """
    with tempfile.TemporaryDirectory() as scratch:
        plain, partly = Path(scratch, "plain.onnx"), Path(scratch, "partly.onnx")
        torch.onnx.export(
            network.eval(),
            (torch.from_numpy(inputs[0]),),
            plain,
            input_names=["patches"],
            output_names=outputs,
            dynamic_axes={"patches": {1: "time"}} | {name: {1: f"{name}_time"} for name in outputs},
            opset_version=17,
            dynamo=False,
        )
        quantization.quantize_static(
            plain,
            partly,
            _Crops(inputs),
            quant_format=quantization.QuantFormat.QOperator,
            nodes_to_quantize=_convolution_nodes(onnx.load(plain)),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
            extra_options={"CalibMovingAverage": False},
        )
        quantization.quantize_dynamic(
            partly,
            path,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )


def write_probe(first: ShippedSeparator, second: ShippedEmbedder, path: Path) -> None:
    """Save what the networks make of the probe sound, for a test to compare the shipped files with."""
    power = power_of(probe())[np.newaxis]
    activity, mask = (output.numpy() for output in first(torch.from_numpy(separator_input(power))))
    vectors, weights = (
        output[0].numpy() for output in second(torch.from_numpy(embedder_views(power[0], mask[0])))
    )
    voice = unit(weights[:, 0] @ vectors)
    np.savez(path, power=power[0].mean(axis=0), activity=activity[0], mask=mask[0].mean(axis=0), voice=voice)


def export(corpus: Path, work: Path, first: Separator, second: Embedder, folder: Path) -> None:
    """Write both networks, their answers to the probe and their digest into `folder`."""
    rng = np.random.default_rng(0)
    people, mixer = embedder.People(work), Mixer(records.backings(work), rng, frames=separator.FRAMES)
    power = np.stack([embedder.mixture(mixer, people.draw(rng), 1.0) for _ in range(CALIBRATION_CROPS)])
    shipped_separator = ShippedSeparator(first)
    shipped_embedder = ShippedEmbedder(second, *fit_whitening(corpus, work, first, second))
    write_onnx(
        shipped_separator,
        [separator_input(crop[np.newaxis]) for crop in power],
        ["activity", "mask"],
        folder / "separator.onnx",
    )
    masked = list(map(embedder_views, power, separator.run(first, power)[1]))
    write_onnx(shipped_embedder, masked, ["vectors", "weights"], folder / "embedder.onnx")
    write_probe(shipped_separator, shipped_embedder, folder / "probe.npz")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.onnx"))))
    (folder / "digest.txt").write_text(digest.hexdigest()[:10] + "\n")
