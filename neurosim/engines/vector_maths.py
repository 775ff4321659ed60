"""The primitives as LLVM instructions on every lane of a vector. Outside a domain they give NaN."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, TypeAlias

from llvmlite import ir
from numba.core import cgutils

from neurosim.engines.lanes import FLOAT, item
from neurosim.maths.syntax import Walker

Emitted: TypeAlias = ir.Value | float
_ARITHMETIC = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_REDUCTIONS = {
    "total": ("+", 0.0),
    "product": ("*", 1.0),
    "greatest": ("max", -math.inf),
    "least": ("min", math.inf),
}
_LN2, _LN2_REST = math.log(2), 2.3190468138462996e-17
"""The nearest float, and what it leaves of ln 2."""
_ROUNDER = 1.5 * 2**52 + 1023
"""Adding this rounds to a whole number n, and leaves 2ⁿ's exponent in the lowest bits."""
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD


class Span(NamedTuple):
    """Some consecutive vectors of an array."""

    array: ir.Value
    start: ir.Value
    stop: ir.Value
    skipped: ir.Value | None


class Emitter(Walker[Emitted]):
    def __init__(self, builder: ir.IRBuilder, width: int) -> None:
        self.builder, self.type = builder, ir.VectorType(FLOAT, width)
        self._whole = ir.VectorType(ir.IntType(64), width)

    def vector(self, value: Emitted) -> ir.Value:
        return value if isinstance(value, ir.Value) else self.type([float(value)] * self.type.count)

    def number(self, value: float) -> Emitted:
        return value

    def symbol(self, operand: Emitted) -> Emitted:
        return operand

    def operation(self, name: str, operands: Sequence[Emitted]) -> Emitted:
        if name == "^":
            return self._power(*operands)
        vectors = [self.vector(operand) for operand in operands]
        if name in _ARITHMETIC:
            return self._do(name, *vectors)
        if name in (">", ">=", "<", "<="):
            return self.builder.fcmp_ordered(name, *vectors)
        return getattr(self, f"_{name}")(*vectors)

    def choice(
        self, test: Emitted, chosen: Callable[[], Emitted], other: Callable[[], Emitted]
    ) -> Emitted:
        return self.builder.select(test, self.vector(chosen()), self.vector(other()))

    def reduction(
        self, name: str, vectors: Sequence[Span], term: Callable[..., Emitted]
    ) -> Emitted:
        builder, (join, neutral), span = self.builder, _REDUCTIONS[name], vectors[0]
        result = cgutils.alloca_once(builder, self.type)
        builder.store(self.vector(neutral), result)
        with cgutils.for_range(builder, span.stop, span.start) as loop:
            so_far = builder.load(result, typ=self.type)
            items = [item(builder, each.array, loop.index, self.type) for each in vectors]
            joined = self.operation(join, [so_far, term(*items)])
            if span.skipped is not None:
                skip = builder.icmp_signed("==", loop.index, span.skipped)
                joined = builder.select(skip, so_far, joined)
            builder.store(joined, result)
        return builder.load(result, typ=self.type)

    def _do(self, sign: str, left: Emitted, right: Emitted) -> Emitted:
        operands = self.vector(left), self.vector(right)
        return getattr(self.builder, _ARITHMETIC[sign])(*operands, flags=["contract"])

    def _choose(
        self, left: Emitted, test: str, right: Emitted, chosen: Emitted, other: Emitted
    ) -> Emitted:
        holds = self.builder.fcmp_ordered(test, self.vector(left), self.vector(right))
        return self.builder.select(holds, self.vector(chosen), self.vector(other))

    def _intrinsic(self, name: str, *values: Emitted) -> Emitted:
        signature = ir.FunctionType(self.type, [self.type] * len(values))
        name = f"llvm.{name}.v{self.type.count}f64"
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, list(map(self.vector, values)))

    def _from_c(self, name: str, *values: Emitted) -> Emitted:
        """The C library's function, a lane at a time."""
        builder, signature = self.builder, ir.FunctionType(FLOAT, [FLOAT] * len(values))
        function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.f64")
        result = cgutils.alloca_once(builder, self.type)
        with cgutils.for_range(builder, ir.IntType(32)(self.type.count)) as loop:
            lanes = [builder.extract_element(self.vector(value), loop.index) for value in values]
            so_far = builder.load(result, typ=self.type)
            value = builder.call(function, lanes)
            builder.store(builder.insert_element(so_far, value, loop.index), result)
        return builder.load(result, typ=self.type)

    def _fma(self, left: Emitted, right: Emitted, added: Emitted) -> Emitted:
        return self._intrinsic("fmuladd", left, right, added)

    def _polynomial(self, x: Emitted, terms: list[Emitted]) -> Emitted:
        """Estrin's scheme: pairs of terms at once, which is far shorter a wait than Horner's."""
        while len(terms) > 1:
            pairs = [self._fma(b, x, a) for a, b in zip(terms[::2], terms[1::2], strict=False)]
            terms, x = pairs + terms[2 * len(pairs) :], self._do("*", x, x)
        return terms[0]

    def _wholes(self, value: int) -> ir.Value:
        return self._whole([value] * self.type.count)

    def _reduced(self, x: Emitted) -> tuple[Emitted, Emitted, Emitted]:
        """2ⁿ, r and a tiny t such that eˣ = 2ⁿ·eʳ·(1 + t), with |r| ≤ ½·ln 2."""
        shifted = self._fma(x, 1 / _LN2, _ROUNDER)
        n = self._do("-", shifted, _ROUNDER)
        bits = self.builder.shl(self.builder.bitcast(shifted, self._whole), self._wholes(52))
        power = self.builder.bitcast(bits, self.type)
        return power, self._fma(n, -_LN2, x), self._do("*", n, -_LN2_REST)

    def _exp(self, x: Emitted) -> Emitted:
        power, r, tiny = self._reduced(x)
        series = self._polynomial(r, [1 / math.factorial(n) for n in range(13)])
        # The power is mended while the series is being summed, which so costs no waiting.
        power = self._choose(x, "<", -708, 0, self._fma(power, tiny, power))
        power = self._choose(x, ">", 709, math.inf, power)
        return self._do("*", power, self._choose(self._abs(x), ">", 709, 1, series))

    def _tanh(self, x: Emitted) -> Emitted:
        """From e²ˣ − 1, which keeps its precision near 0."""
        power, r, _ = self._reduced(self._do("*", 2, self._max(self._min(x, 20), -20)))
        series = self._polynomial(r, [1 / math.factorial(n) for n in range(1, 14)])
        less_one = self._fma(self._do("*", power, r), series, self._do("-", power, 1))
        return self._do("/", less_one, self._do("+", less_one, 2))

    def _ln(self, x: Emitted) -> Emitted:
        """As n·ln 2 + 2·atanh((m − 1)/(m + 1)), where x = 2ⁿ·m with m from √½ to √2."""
        builder = self.builder
        scaled = self._choose(x, "<", 2.0**-1022, self._do("*", x, 2.0**54), x)
        bits = builder.bitcast(scaled, self._whole)
        whole = builder.ashr(builder.sub(bits, self._wholes(_ROOT_HALF_BITS)), self._wholes(52))
        m = builder.bitcast(builder.sub(bits, builder.shl(whole, self._wholes(52))), self.type)
        short = builder.trunc(whole, ir.VectorType(ir.IntType(32), self.type.count))
        n = self._do("-", builder.sitofp(short, self.type), self._choose(x, "<", 2.0**-1022, 54, 0))
        t = self._do("/", self._do("-", m, 1), self._do("+", m, 1))
        series = self._polynomial(self._do("*", t, t), [2 / (2 * k + 1) for k in range(11)])
        result = self._fma(n, _LN2, self._fma(t, series, self._do("*", n, _LN2_REST)))
        return self._choose(x, ">", 0, self._choose(x, "<", math.inf, result, x), math.nan)

    def _log1p(self, x: Emitted) -> Emitted:
        """The second term puts back what rounding 1 + x lost."""
        whole = self._do("+", 1, x)
        lost = self._do("-", x, self._do("-", whole, 1))
        return self._do("+", self._ln(whole), self._do("/", lost, whole))

    def _power(self, x: Emitted, n: Emitted) -> Emitted:
        if isinstance(n, int | float):
            if n in range(1, 9):
                return reduce(lambda left, right: self._do("*", left, right), [x] * int(n))
            return self._from_c("pow", x, n)
        # The usual powers, and their slopes', are far quicker as products.
        builder, quick = self.builder, self.vector(math.nan)
        for k in range(4):
            quick = self._choose(n, "==", k, self._power(x, k) if k else 1, quick)
        result = cgutils.alloca_once_value(builder, quick)
        missing = builder.fcmp_unordered("uno", quick, quick)
        bits = builder.bitcast(missing, ir.IntType(self.type.count))
        with builder.if_then(builder.icmp_unsigned("!=", bits, bits.type(0))):
            builder.store(builder.select(missing, self._from_c("pow", x, n), quick), result)
        return builder.load(result, typ=self.type)

    def _neg(self, x: Emitted) -> Emitted:
        return self.builder.fneg(x)

    def _sin(self, x: Emitted) -> Emitted:
        return self._from_c("sin", x)

    def _cos(self, x: Emitted) -> Emitted:
        return self._from_c("cos", x)

    def _sqrt(self, x: Emitted) -> Emitted:
        return self._intrinsic("sqrt", x)

    def _abs(self, x: Emitted) -> Emitted:
        return self._intrinsic("fabs", x)

    def _sgn(self, x: Emitted) -> Emitted:
        return self._choose(x, ">", 0, 1, self._choose(x, "<", 0, -1, 0))

    def _min(self, left: Emitted, right: Emitted) -> Emitted:
        return self._choose(left, ">", right, right, left)

    def _max(self, left: Emitted, right: Emitted) -> Emitted:
        return self._choose(left, "<", right, right, left)
