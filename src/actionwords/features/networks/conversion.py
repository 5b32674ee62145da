"""Converting a PyTorch module to an ONNX file, and rounding its weights to eight bits."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx.helper import make_node
from scipy.linalg import hadamard

BLOCK = 32  # so many consecutive inputs of a matrix product are rotated together
#: A value from -1 to 1 is stored as the byte value / step + zero. No row's scale is below `least`.
_CONSTANTS = {"step": np.float32(1 / 127), "zero": np.uint8(128), "least": np.float32(1e-30)}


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

    A transformer has a few very large activations, beside which the others would be rounded away.
    So a product x W is computed as (x R) (R' W), where the rotation R spreads each value over a
    block of its neighbours (Ashkboos et al. 2024, QuaRot). Each row of x R and each column of R' W
    then gets its own scale, and is rounded. The library's usual `quantize_dynamic` has no rotation
    and one scale for all rows, which gives several times the error.
    """
    model = onnx.load(file)
    graph = model.graph
    stored = {constant.name: constant for constant in graph.initializer}
    constants: dict[str, Any] = dict(_CONSTANTS)
    nodes, rounded_inputs = [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in stored:
            nodes.append(node)
            continue
        rows, matrix = node.input[0], onnx.numpy_helper.to_array(stored[node.input[1]])
        block = math.gcd(len(matrix), BLOCK)
        constants |= {f"rotation{block}": _rotation(block), f"blocks{block}": [-1, block]}
        if rows not in rounded_inputs:  # the queries, keys and values of attention share theirs
            rounded_inputs.add(rows)
            nodes += _rounding_nodes(rows, block)
        weights, scales, product = (f"{node.name}/{part}" for part in ("bytes", "scale", "product"))
        constants[weights], constants[scales] = _round_matrix(matrix, block)
        factors = [f"{rows}/bytes", weights, "step", scales, "zero"]
        nodes += [
            make_node("MatMulIntegerToFloat", factors, [product], domain="com.microsoft"),
            make_node("Mul", [product, f"{rows}/scale"], node.output),
        ]
    tensors = [onnx.numpy_helper.from_array(np.array(constants[name]), name) for name in constants]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in (*stored.values(), *tensors) if tensor.name in used]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, file)


def _rotation(block: int) -> np.ndarray:
    """Make an orthogonal matrix, (block, block), whose entries all have the same size."""
    signs = np.random.default_rng(0).choice([-1, 1], (block, 1))
    return (signs * hadamard(block) / math.sqrt(block)).astype(np.float32)


def _rounding_nodes(rows: str, block: int) -> list[Any]:
    """Make nodes that rotate and round the tensor `rows`, into `rows/bytes` and `rows/scale`."""

    def node(operator: str, inputs: list[str], output: str, **options: Any) -> Any:
        return make_node(operator, inputs, [f"{rows}/{output}"], **options)

    return [
        node("Shape", [rows], "shape"),
        node("Reshape", [rows, f"blocks{block}"], "blocks"),
        node("MatMul", [f"{rows}/blocks", f"rotation{block}"], "mixed"),
        node("Reshape", [f"{rows}/mixed", f"{rows}/shape"], "rotated"),
        node("Abs", [f"{rows}/rotated"], "sizes"),
        node("ReduceMax", [f"{rows}/sizes"], "largest", axes=[-1]),
        node("Max", [f"{rows}/largest", "least"], "scale"),
        node("Div", [f"{rows}/rotated", f"{rows}/scale"], "scaled"),
        node("QuantizeLinear", [f"{rows}/scaled", "step", "zero"], "bytes"),
    ]


def _round_matrix(matrix: np.ndarray, block: int) -> tuple[np.ndarray, np.ndarray]:
    """Rotate and round a weight matrix, (inputs, outputs), so that R' W = bytes * scales, nearly.

    Returns:
        The bytes, (inputs, outputs) int8, and the scales, (outputs,) float32.
    """
    # In float64 the bytes do not depend on the order in which a processor adds.
    blocks = matrix.reshape(-1, block, matrix.shape[1]).astype(float)
    rotated = (_rotation(block).T @ blocks).reshape(matrix.shape)
    scales = abs(rotated).max(axis=0).clip(1e-30) / 127
    return np.rint(rotated / scales).astype(np.int8), scales.astype(np.float32)
