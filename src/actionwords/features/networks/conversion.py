"""Converting a PyTorch module to an ONNX file, and rounding its weights to eight bits."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

BLOCK = 128  # so many consecutive inputs of a matrix product share one scale
INT8_ARITHMETIC = 4  # the `accuracy_level` at which ONNX Runtime also rounds the inputs


def export(module: Any, target: Path) -> None:
    """Trace a PyTorch module on the input `module.example()`, and write it as an ONNX file."""
    # The tracer warns that the file will not suit inputs of other shapes, which we never give.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        example = (module.example(),)
        torch.onnx.export(
            module, example, target, input_names=["input"], opset_version=17, dynamo=False
        )


def round_weights(file: Path) -> None:
    """Rewrite an ONNX file so that its products with weight matrices are computed in int8.

    Each product becomes ONNX Runtime's operator MatMulNBits, which scales each block of each input
    row separately. The more usual `quantize_dynamic` takes one scale for all inputs, so a
    transformer's few very large activations cost it ten times the error (one minus the cosine). It
    can also overflow on processors without VNNI instructions, which MatMulNBits does not.
    """
    model = onnx.load(file)
    graph = model.graph
    constants = {constant.name: constant for constant in graph.initializer}
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in constants:
            continue
        matrix = onnx.numpy_helper.to_array(constants[node.input[1]])
        names = [f"{node.name}/weights", f"{node.name}/scales"]
        graph.initializer.extend(map(onnx.numpy_helper.from_array, _round_blocks(matrix), names))
        options = {"K": len(matrix), "N": matrix.shape[1], "bits": 8, "block_size": BLOCK}
        options["accuracy_level"] = INT8_ARITHMETIC
        node.op_type, node.domain, node.input[1:] = "MatMulNBits", "com.microsoft", names
        node.attribute.extend(onnx.helper.make_attribute(*option) for option in options.items())
    for unused in constants.keys() - {name for node in graph.node for name in node.input}:
        graph.initializer.remove(constants[unused])
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, file)


def _round_blocks(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Round a weight matrix, (inputs, outputs), so that weight = (byte - 128) * scale, nearly.

    Returns:
        The bytes, (outputs, blocks, BLOCK) uint8, and the scales, (outputs, blocks) float32.
    """
    padded = np.pad(matrix.T, [(0, 0), (0, -len(matrix) % BLOCK)])
    blocks = padded.reshape(len(padded), -1, BLOCK)
    scales = abs(blocks).max(axis=2).clip(1e-30) / 127
    return (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8), scales
