"""SIMD vectors of eight float32 values, for use in functions that Numba compiles.

LLVM vectorises plain loops well, but not sliding windows or scattered reads, which make up most of
a feature extractor. The vectors here are portable LLVM vectors, and not the instructions of one
processor. They support + - * /, also with scalars. Nothing in this module checks array bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from actionwords.compiled.jit import inline

LANES = 8
#: For annotations: the type exists only inside compiled code.
Vector = Any

_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("float32x8")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Any) -> None:
        super().__init__(manager, vector, _LLVM_VECTOR)


@inline
def within(start: int, n: int) -> int:
    """Return the index at which a SIMD vector of eight values fits into a row of n values.

    That index is `start`, except for the last vector of the row, which moves back and overlaps the
    vector before it. The row must have at least LANES values.
    """
    return min(start, n - LANES)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    parts = zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, _LLVM_VECTOR.as_pointer())


def _addressable(array: Any, index: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C" and array.ndim == len(index)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read eight consecutive values, from array[index] on, as a vector. The index is a tuple."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        return builder.load(address, typ=_LLVM_VECTOR, align=4)

    return (_VECTOR(array, index), generate) if _addressable(array, index) else None


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector to eight consecutive places of an array, from array[index] on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return (types.void(array, index, _VECTOR), generate) if _addressable(array, index) else None


def _shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(ir.IntType(32), LANES), lanes))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_LLVM_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """Make a SIMD vector whose eight elements all have the same value."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], value)

    return _VECTOR(value), generate


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Turn a function that emits LLVM code into a Numba function of two SIMD vectors or scalars."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, signature.args, strict=True)
            return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

        return _VECTOR(a, b), generate

    return apply


def _least(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greatest(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


minimum, maximum = _lanewise(_least), _lanewise(_greatest)


@intrinsic
def floor(_: Any, vector: Any) -> Any:
    """Round each of the eight elements of a SIMD vector down."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, name = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR]), f"llvm.floor.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return _VECTOR(vector), generate


def _arithmetic(instruction: str, *operators: Any) -> None:
    """Make Python operators, such as + and +=, apply an LLVM instruction to vectors."""
    apply = _lanewise(lambda llvm, a, b: getattr(llvm, instruction)(a, b, flags=["contract"]))
    for symbol in operators:
        overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if _VECTOR in (a, b) else None)


_arithmetic("fadd", operator.add, operator.iadd)
_arithmetic("fsub", operator.sub, operator.isub)
_arithmetic("fmul", operator.mul, operator.imul)
_arithmetic("fdiv", operator.truediv, operator.itruediv)


@intrinsic
def transpose(_: Any, rows: Any) -> Any:
    """Transpose eight SIMD vectors, so that element j of vector i is element i of rows[j]."""
    rounds = {  # distance between the rows that are paired: lanes of their two mixtures
        2: ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
        1: ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
        4: ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
    }

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        v = list(cgutils.unpack_tuple(builder, values[0]))
        for gap, mixtures in rounds.items():
            for i in (i for i in range(LANES) if not i & gap):
                v[i], v[i + gap] = [_shuffle(builder, v[i], v[i + gap], m) for m in mixtures]
        return context.make_tuple(builder, signature.return_type, v)

    eight = types.UniTuple(_VECTOR, LANES)
    return eight(eight), generate
