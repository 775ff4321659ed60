"""A numba type for a short vector of floats that lives in registers, and the moves it needs.

Layers are often narrower than the loops that LLVM would vectorise unaided. It does split a vector
into as many registers as the processor needs, so this runs anywhere.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

WIDTH = 8
"""Units of one network in a vector."""
NETWORKS = 32
"""Networks in a vector, when they run side by side."""

INDEX = ir.IntType(32)
FLOAT = ir.DoubleType()

Types = Sequence[types.Type]
Definition = tuple[Signature, Callable[..., ir.Value]]
"""What numba asks of an intrinsic: its signature, and the function that emits it."""


class Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(FLOAT, lanes.width))


def _give_operator(operation: Callable[..., object], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, Lanes) and a == b else None)

    @lower_builtin(operation, Lanes, Lanes)
    def generate(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        return getattr(builder, instruction)(*values, flags=["contract"])


_give_operator(operator.add, "fadd")
_give_operator(operator.iadd, "fadd")
_give_operator(operator.mul, "fmul")


def vectors(count: int, width: int) -> NDArray[np.void]:
    """Zeroed and aligned. To numpy each vector is a record; `floats` shows what is in them."""
    size = 8 * width
    raw = np.zeros((count + 1) * size, np.uint8)
    start = -raw.ctypes.data % size
    return raw[start : start + count * size].view([("lanes", np.float64, width)])


def floats(array: NDArray[np.generic]) -> NDArray[np.float64]:
    return array.view(np.float64)


def shuffled(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, picks: list[int]) -> ir.Value:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(INDEX, len(picks)), picks))


def repeated(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, INDEX(0))
    return shuffled(builder, one, one, [0] * width)


def address(builder: ir.IRBuilder, array: ir.Value, index: ir.Value, element: ir.Type) -> ir.Value:
    return builder.gep(array, [index], source_etype=element)


def item(builder: ir.IRBuilder, array: ir.Value, index: ir.Value, element: ir.Type) -> ir.Value:
    return builder.load(address(builder, array, index, element), typ=element)


def _operation(
    result: Callable[..., types.Type],
) -> Callable[[Callable[..., ir.Value | None]], Callable[..., Any]]:
    """Make `emit(builder, the arguments' types, *values)` callable from compiled code."""

    def define(emit: Callable[..., ir.Value | None]) -> Callable[..., Any]:
        def typed(_: object, *given: types.Type) -> Definition:
            def generate(
                context: BaseContext,
                builder: ir.IRBuilder,
                signature: Signature,
                values: Sequence[ir.Value],
            ) -> ir.Value:
                value = emit(builder, given, *cgutils.unpack_tuple(builder, values[0]))
                if isinstance(signature.return_type, types.CPointer):
                    # Whether a pointer says what it points to is for numba to decide.
                    return builder.bitcast(value, context.get_value_type(signature.return_type))
                return context.get_dummy_value() if value is None else value

            return result(*given)(types.StarArgTuple(given)), generate

        typed.__name__ = emit.__name__
        return intrinsic(typed)

    return define


@intrinsic
def pointers(_: object, arrays: types.NamedTuple) -> Definition:
    """The same named tuple with a bare pointer for each array: no sizes, checks or counting."""

    def pointer(array: types.Array) -> types.CPointer:
        is_vector = "lanes" in getattr(array.dtype, "fields", ())
        return types.CPointer(Lanes(array.dtype.size // 8) if is_vector else array.dtype)

    result = types.NamedTuple([pointer(array) for array in arrays], arrays.instance_class)

    def generate(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        starts = [
            builder.bitcast(
                context.make_array(array)(context, builder, value).data, context.get_value_type(to)
            )
            for array, value, to in zip(
                arrays, cgutils.unpack_tuple(builder, values[0]), result, strict=True
            )
        ]
        return context.make_tuple(builder, result, starts)

    return result(arrays), generate


@_operation(lambda _: types.int64)
def width_of(builder: ir.IRBuilder, given: Types, array: ir.Value) -> ir.Value:
    return ir.IntType(64)(given[0].dtype.width)


@_operation(lambda array, _: array.dtype)
def spread(builder: ir.IRBuilder, given: Types, array: ir.Value, value: ir.Value) -> ir.Value:
    """`value` in every lane of a vector like those of `array`."""
    return repeated(builder, value, given[0].dtype.width)


@_operation(lambda array, *_: array.dtype)
def picked(
    builder: ir.IRBuilder, given: Types, array: ir.Value, slots: ir.Value, n: ir.Value
) -> ir.Value:
    """The values of the units that the n-th vector of `slots` names."""

    def slot(index: ir.Value) -> ir.Value:
        return builder.zext(item(builder, slots, index, whole), n.type)

    whole, lanes = ir.IntType(given[1].dtype.bitwidth), ir.VectorType(FLOAT, given[0].dtype.width)
    if given[0].dtype.width != WIDTH:
        return item(builder, array, slot(n), lanes)
    vector, first = lanes(None), builder.mul(n, n.type(WIDTH))
    for lane in range(WIDTH):
        value = item(builder, array, slot(builder.add(first, n.type(lane))), FLOAT)
        vector = builder.insert_element(vector, value, INDEX(lane))
    return vector


@_operation(lambda _: types.CPointer(types.float64))
def each(builder: ir.IRBuilder, given: Types, array: ir.Value) -> ir.Value:
    """The same memory, a float at a time."""
    return array


def masked(builder: ir.IRBuilder, bits: ir.Value, chosen: ir.Value, other: ir.Value) -> ir.Value:
    """Lane n is `chosen` if bit n of a byte is set. Wider vectors go by bit 0."""
    if chosen.type.count != WIDTH:
        return builder.select(builder.trunc(bits, ir.IntType(1)), chosen, other)
    mask = builder.bitcast(bits, ir.VectorType(ir.IntType(1), WIDTH))
    return builder.select(mask, chosen, other)


@_operation(lambda _, chosen, __: chosen)
def where(
    builder: ir.IRBuilder, given: Types, bits: ir.Value, chosen: ir.Value, other: ir.Value
) -> ir.Value:
    return masked(builder, bits, chosen, other)


def _across(
    builder: ir.IRBuilder, vector: ir.Value, combine: Callable[[ir.Value, ir.Value], ir.Value]
) -> ir.Value:
    """Lanes that are separate networks are left apart."""
    for distance in (4, 2, 1) if vector.type.count == WIDTH else ():
        partners = shuffled(builder, vector, vector, [n ^ distance for n in range(WIDTH)])
        vector = combine(vector, partners)
    return vector


@_operation(lambda vector: vector)
def sum_across(builder: ir.IRBuilder, given: Types, vector: ir.Value) -> ir.Value:
    """The sum over a vector's units, in every lane."""
    return _across(builder, vector, builder.fadd)


@_operation(lambda vector: vector)
def max_across(builder: ir.IRBuilder, given: Types, vector: ir.Value) -> ir.Value:
    return _across(
        builder, vector, lambda a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
    )


@_operation(lambda array, _: array.dtype)
def sums_of(builder: ir.IRBuilder, given: Types, array: ir.Value, start: ir.Value) -> ir.Value:
    """Lane n is the sum across array[start + n]. Those vectors are zeroed, ready for next time."""
    width, rows = given[0].dtype.width, []
    lanes = ir.VectorType(FLOAT, width)
    for n in range(WIDTH if width == WIDTH else 1):
        place = address(builder, array, builder.add(start, start.type(n)), lanes)
        rows.append(builder.load(place, typ=lanes))
        builder.store(lanes(None), place)
    for distance in (1, 2, 4) if width == WIDTH else ():
        kept = [n + WIDTH - distance if n & distance else n for n in range(WIDTH)]
        rows = [
            builder.fadd(
                shuffled(builder, a, b, kept), shuffled(builder, a, b, [n + distance for n in kept])
            )
            for a, b in zip(rows[::2], rows[1::2], strict=True)
        ]
    return rows[0]


@_operation(lambda _: types.boolean)
def is_unsigned(builder: ir.IRBuilder, given: Types, array: ir.Value) -> ir.Value:
    return ir.IntType(1)(not given[0].dtype.signed)


@_operation(lambda *_: types.void)
def add_product(builder: ir.IRBuilder, given: Types, *parts: ir.Value) -> None:
    """C = alpha·A·B + beta·C by BLAS, for matrices stored row by row.

    Takes (dgemm's address, rows, columns, inner size, alpha, beta), and then for each of A, B and C
    (array, first float, floats to a row), after whether to transpose it for A and B.
    """
    (dgemm, rows, columns, inner, alpha, beta), A, B, C = (
        cgutils.unpack_tuple(builder, part) for part in parts
    )

    def reference(value: ir.Value) -> ir.Value:
        is_size = isinstance(value.type, ir.IntType) and value.type.width > 8
        return cgutils.alloca_once_value(builder, builder.trunc(value, INDEX) if is_size else value)

    def matrix(array: ir.Value, first: ir.Value, stride: ir.Value) -> list[ir.Value]:
        return [address(builder, array, first, FLOAT), reference(stride)]

    letter = ir.IntType(8)
    turned = [builder.select(M[0], letter(ord("T")), letter(ord("N"))) for M in (B, A)]
    # Fortran stores columns, so it is asked for Cᵀ = Bᵀ·Aᵀ.
    arguments = [*map(reference, [*turned, columns, rows, inner, alpha])]
    arguments += [*matrix(*B[1:]), *matrix(*A[1:]), reference(beta), *matrix(*C)]
    function = ir.FunctionType(ir.VoidType(), [ir.PointerType()] * len(arguments))
    # `call` takes no signature, and reads it from the pointer.
    builder.call(builder.inttoptr(dgemm, ir.PointerType(function)), arguments)
