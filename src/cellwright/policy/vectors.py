"""Arithmetic on LANES numbers at once, for compiled networks. Numba's own loops keep their sums in memory.

Each function reads or writes the first LANES numbers of a float32 array, whatever its length.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64  # also as many as one integer has bits

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class _Writer:
    """Writes the instructions of one function."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def load(self, address: Any, number: Any = None) -> Any:
        vectors = self.builder.bitcast(address, _VECTOR.as_pointer())
        return self.builder.load(self.builder.gep(vectors, [number or _INDEX(0)]), align=4)

    def store(self, vector: Any, address: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    def call(self, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}.v{LANES}f32")
        return self.builder.call(function, arguments, **flags)

    def plus_scaled(self, total: Any, vector: Any, factor: Any) -> Any:
        first = self.builder.insert_element(_VECTOR(None), factor, _INDEX(0))
        spread = self.builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))
        return self.call("fmuladd", _VECTOR, spread, vector, total)


def _generator(write: Callable[..., Any]) -> Callable[..., Any]:
    """`write` takes a writer and the arguments, with an address in place of each array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        plain = (
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        return write(_Writer(builder), *plain)

    return generate


@_intrinsic
def clear(typing: Any, values: Any) -> Any:
    return types.void(values), _generator(lambda writer, values: writer.store(_VECTOR(None), values))


@_intrinsic
def rectify(typing: Any, values: Any) -> Any:
    def write(writer: _Writer, values: Any) -> None:
        vector, zeros = writer.load(values), _VECTOR(None)
        writer.store(
            writer.builder.select(writer.builder.fcmp_ordered("<", vector, zeros), zeros, vector), values
        )

    return types.void(values), _generator(write)


@_intrinsic
def add_scaled(typing: Any, sums: Any, values: Any, factor: Any) -> Any:
    def write(writer: _Writer, sums: Any, values: Any, factor: Any) -> None:
        writer.store(writer.plus_scaled(writer.load(sums), writer.load(values), factor), sums)

    return types.void(sums, values, types.float32), _generator(write)


@_intrinsic
def dot(typing: Any, values: Any, others: Any) -> Any:
    def write(writer: _Writer, values: Any, others: Any) -> Any:
        products = writer.builder.fmul(writer.load(values), writer.load(others))
        return writer.call("vector.reduce.fadd", _FLOAT, _FLOAT(0), products, fastmath=("reassoc",))

    return types.float32(values, others), _generator(write)


@_intrinsic
def add_weighted(typing: Any, sums: Any, start: Any, weights: Any, inputs: Any) -> Any:
    """sums = start + inputs @ weights, for LANES rows of weights. It skips the inputs that are zero."""

    def write(writer: _Writer, sums: Any, start: Any, weights: Any, inputs: Any) -> None:
        builder = writer.builder
        nonzero = builder.fcmp_unordered("!=", writer.load(inputs), _VECTOR(None))
        left = cgutils.alloca_once_value(builder, builder.bitcast(nonzero, ir.IntType(LANES)))
        total = cgutils.alloca_once_value(builder, writer.load(start))
        test, body, end = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        with builder.goto_block(test):
            bits = builder.load(left)
            builder.cbranch(builder.icmp_unsigned("!=", bits, bits.type(0)), body, end)
        with builder.goto_block(body):
            place = builder.cttz(bits, cgutils.true_bit)
            factor = builder.load(builder.gep(inputs, [place]))
            builder.store(writer.plus_scaled(builder.load(total), writer.load(weights, place), factor), total)
            builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left)
            builder.branch(test)
        builder.position_at_end(end)
        writer.store(builder.load(total), sums)

    return types.void(sums, start, weights, inputs), _generator(write)
