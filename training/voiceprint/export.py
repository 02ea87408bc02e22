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

from training.voiceprint import embedder, separator
from training.voiceprint.networks import Embedder, Separator
from training.voiceprint.studio import Draw, Studio
from training.voiceprint.whitening import fit_whitening
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import embedder_input, separator_input

CALIBRATION_CROPS = 128


class ShippedSeparator(nn.Module):
    def __init__(self, network: Separator) -> None:
        super().__init__()
        self.network = network

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        activity, mask = self.network(patches)
        root = mask.sigmoid()
        return activity.sigmoid(), root * root


class ShippedEmbedder(nn.Module):
    """Centring and whitening are linear, so they fold into the projection and come before pooling."""

    def __init__(self, network: Embedder, mean: FloatArray, whitening: FloatArray) -> None:
        super().__init__()
        self.network = network
        self.project = nn.Linear(network.project.in_features, whitening.shape[1]).requires_grad_(False)
        spread = (network.centre.running_var + network.centre.eps).sqrt()
        matrix = torch.from_numpy(whitening).float()
        self.project.weight.copy_(matrix.T @ (network.project.weight / spread[:, None]))
        self.project.bias.copy_(-(network.centre.running_mean / spread + torch.from_numpy(mean).float()) @ matrix)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        features, weights = self.network(patches)
        return self.project(features), weights


class _Crops(quantization.CalibrationDataReader):
    def __init__(self, patches: FloatArray) -> None:
        self._feeds = iter({"patches": crop[None]} for crop in patches)

    def get_next(self) -> dict[str, FloatArray] | None:
        return next(self._feeds, None)


def _on_maps(model: onnx.ModelProto) -> list[str]:
    """The convolutions, with the sums and rectifiers between them."""
    names, maps = [], set()
    for node in model.graph.node:
        if node.op_type == "Conv" or (node.op_type in ("Add", "Relu") and maps.intersection(node.input)):
            names.append(node.name)
            maps.update(node.output)
    return names


def write_onnx(network: nn.Module, patches: FloatArray, outputs: Sequence[str], path: Path) -> None:
    """Weights keep to seven bits, since processors without VNNI overflow on eight."""
    with tempfile.TemporaryDirectory() as scratch:
        plain, partly = Path(scratch, "plain.onnx"), Path(scratch, "partly.onnx")
        torch.onnx.export(
            network.eval(),
            (torch.from_numpy(patches[:1]),),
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
            _Crops(patches),
            quant_format=quantization.QuantFormat.QOperator,
            nodes_to_quantize=_on_maps(onnx.load(plain)),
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


def export(work: Path, backings: Draw, folder: Path, name="embedder") -> None:
    rng = np.random.default_rng(0)
    first, second = separator.trained(work), embedder.trained(work, name)
    people, studio = embedder.People(work), Studio(backings, rng, frames=separator.FRAMES)
    power = np.stack([embedder.mixture(studio, people.draw(rng), 1.0) for _ in range(CALIBRATION_CROPS)])
    write_onnx(ShippedSeparator(first), separator_input(power), ["activity", "mask"], folder / "separator.onnx")
    write_onnx(
        ShippedEmbedder(second, *fit_whitening(first, second, people, studio)),
        embedder_input(power, embedder.masks(first, power)),
        ["vectors", "weights"],
        folder / "embedder.onnx",
    )
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.onnx"))))
    (folder / "digest.txt").write_text(digest.hexdigest()[:10] + "\n")
