"""The inner loop of compiled networks, in vector registers. Numba's own loops keep their sums in memory."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64  # outputs that are summed at once, and inputs that one integer has bits for


@intrinsic  # type: ignore[untyped-decorator]
def add_weighted(typing: Any, sums: Any, start: Any, weights: Any, inputs: Any, chosen: Any) -> Any:
    """sums[:LANES] = start[:LANES] + the sum of inputs[i] * weights[i], over the bits i of `chosen`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *arrays, bits = arguments
        sums, start, weights, inputs = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args, arrays, strict=False)
        )
        lanes, index = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)
        sums, start, weights = (builder.bitcast(data, lanes.as_pointer()) for data in (sums, start, weights))
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(lanes, [lanes] * 3), f"llvm.fmuladd.v{LANES}f32"
        )
        total = cgutils.alloca_once_value(builder, builder.load(start, align=4))
        left = cgutils.alloca_once_value(builder, bits)
        with cgutils.for_range(builder, builder.ctpop(bits)):
            bits = builder.load(left)
            place = builder.cttz(bits, cgutils.true_bit)
            builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left)
            factor = builder.insert_element(lanes(None), builder.load(builder.gep(inputs, [place])), index(0))
            spread = builder.shuffle_vector(factor, factor, ir.VectorType(index, LANES)(None))
            row = builder.load(builder.gep(weights, [place]), align=4)
            builder.store(builder.call(multiply_add, [spread, row, builder.load(total)]), total)
        builder.store(builder.load(total), sums, align=4)

    return types.void(sums, start, weights, inputs, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def nonzero_bits(typing: Any, inputs: Any) -> Any:
    """A bit for each of inputs[:LANES] that is not zero. It reads that many, whatever the array's length."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        lanes = ir.VectorType(ir.FloatType(), LANES)
        values = builder.load(builder.bitcast(data, lanes.as_pointer()), align=4)
        return builder.bitcast(builder.fcmp_unordered("!=", values, lanes(None)), ir.IntType(LANES))

    return types.int64(inputs), generate
