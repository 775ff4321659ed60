"""The core's equations, compiled from their syntax trees to work on every lane of a vector."""

import ast
import math
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from neurosim.engines.lanes import Lanes, repeated
from neurosim.maths import primitives
from neurosim.maths.syntax import Equation, parts

_ARITHMETIC = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_COMPARISONS = {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<="}
_LN2, _LN2_REST = math.log(2), 2.3190468138462996e-17
"""The nearest float, and what it leaves of ln 2."""
_ROUNDER = 1.5 * 2**52 + 1023
"""Adding this rounds to a whole number n, and leaves 2ⁿ's exponent in the lowest bits."""


class _Emitter:
    """Writes LLVM instructions. Its public methods are the functions that equations may call."""

    def __init__(self, builder: Any, width: int) -> None:
        self._builder, self._type = builder, ir.VectorType(ir.DoubleType(), width)

    def _apply(self, equation: Equation, values: Sequence[Any]) -> Any:
        symbols, expression = parts(equation)
        return self._emit(expression, dict(zip(symbols, values, strict=True)))

    def _emit(self, node: ast.expr, symbols: dict[str, Any]) -> Any:
        def emit(node: ast.expr) -> Any:
            return self._emit(node, symbols)

        match node:
            case ast.Name(name):
                return symbols[name]
            case ast.Constant(int(number) | float(number)):
                return self._constant(number)
            case ast.UnaryOp(ast.USub(), operand):
                return self._builder.fneg(emit(operand))
            case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
                return self._do("fmul", emit(left), emit(left))
            case ast.BinOp(left, operation, right):
                return self._do(_ARITHMETIC[type(operation)], emit(left), emit(right))
            case ast.IfExp(ast.Compare(left, [test], [right]), chosen, other):
                sides = emit(left), _COMPARISONS[type(test)], emit(right)
                return self._choose(*sides, emit(chosen), emit(other))
            case ast.Call(ast.Name(name), arguments) if hasattr(self, name):
                return getattr(self, name)(*map(emit, arguments))
            case ast.Call(ast.Name(name), arguments):
                return self._apply(getattr(primitives, name), list(map(emit, arguments)))
        raise NotImplementedError(f"an equation cannot use `{ast.unparse(node)}`")

    def _constant(self, value: Any) -> Any:
        return (
            value if isinstance(value, ir.Value) else self._type([float(value)] * self._type.count)
        )

    def _do(self, operation: str, left: Any, right: Any) -> Any:
        operands = self._constant(left), self._constant(right)
        return getattr(self._builder, operation)(*operands, flags=["contract"])

    def _choose(self, left: Any, test: str, right: Any, chosen: Any, other: Any) -> Any:
        holds = self._builder.fcmp_ordered(test, left, self._constant(right))
        return self._builder.select(holds, self._constant(chosen), self._constant(other))

    def _call(self, name: str, *values: Any) -> Any:
        signature = ir.FunctionType(self._type, [self._type] * len(values))
        name = f"llvm.{name}.v{self._type.count}f64"
        function = cgutils.get_or_insert_function(self._builder.module, signature, name)
        return self._builder.call(function, list(map(self._constant, values)))

    def _fma(self, left: Any, right: Any, added: Any) -> Any:
        return self._call("fmuladd", left, right, added)

    def _polynomial(self, x: Any, terms: list[Any]) -> Any:
        """Estrin's scheme: pairs of terms at once, which is far shorter a wait than Horner's."""
        while len(terms) > 1:
            pairs = [self._fma(b, x, a) for a, b in zip(terms[::2], terms[1::2], strict=False)]
            terms, x = pairs + terms[2 * len(pairs) :], self._do("fmul", x, x)
        return terms[0]

    def _reduced(self, x: Any) -> tuple[Any, Any, Any]:
        """2ⁿ, r and a tiny t such that eˣ = 2ⁿ·eʳ·(1 + t), with |r| ≤ ½·ln 2."""
        shifted = self._fma(x, 1 / _LN2, _ROUNDER)
        n = self._do("fsub", shifted, _ROUNDER)
        whole = ir.VectorType(ir.IntType(64), self._type.count)
        bits = self._builder.shl(self._builder.bitcast(shifted, whole), whole([52] * whole.count))
        power = self._builder.bitcast(bits, self._type)
        return power, self._fma(n, -_LN2, x), self._do("fmul", n, -_LN2_REST)

    def exp(self, x: Any) -> Any:
        power, r, tiny = self._reduced(x)
        series = self._polynomial(r, [1 / math.factorial(n) for n in range(13)])
        # The power is mended while the series is being summed, which so costs no waiting.
        power = self._choose(x, "<", -708, 0, self._fma(power, tiny, power))
        power = self._choose(x, ">", 709, math.inf, power)
        return self._do("fmul", power, self._choose(self.abs(x), ">", 709, 1, series))

    def tanh(self, x: Any) -> Any:
        """From e²ˣ − 1, which keeps its precision near 0."""
        power, r, _ = self._reduced(self._do("fmul", 2, self.max(self.min(x, 20), -20)))
        series = self._polynomial(r, [1 / math.factorial(n) for n in range(1, 14)])
        less_one = self._fma(self._do("fmul", power, r), series, self._do("fsub", power, 1))
        return self._do("fdiv", less_one, self._do("fadd", less_one, 2))

    def log1p(self, x: Any) -> Any:
        """For x from 0 to 1, as 2·atanh(x/(2 + x))."""
        t = self._do("fdiv", x, self._do("fadd", 2, x))
        series = self._polynomial(self._do("fmul", t, t), [2 / (2 * n + 1) for n in range(16)])
        return self._do("fmul", t, series)

    def sqrt(self, x: Any) -> Any:
        return self._call("sqrt", x)

    def abs(self, x: Any) -> Any:
        return self._call("fabs", x)

    def min(self, left: Any, right: Any) -> Any:
        return self._choose(left, ">", right, right, left)

    def max(self, left: Any, right: Any) -> Any:
        return self._choose(left, "<", right, right, left)


def lanewise(*equations: Equation) -> Any:
    """For compiled code to call on vectors, and on floats that stand for all their lanes.

    With several equations, the first argument says which one to apply.
    """

    def typed(_: Any, *given: Any) -> Any:
        lanes = next(kind for kind in given if isinstance(kind, Lanes))

        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            raw, emitter = cgutils.unpack_tuple(builder, packed[0]), _Emitter(builder, lanes.width)
            values = [
                value
                if kind == lanes
                else repeated(
                    builder, context.cast(builder, value, kind, types.float64), lanes.width
                )
                for value, kind in zip(raw, given, strict=True)
            ]
            if len(equations) == 1:
                return emitter._apply(equations[0], values)
            result = cgutils.alloca_once(builder, emitter._type)
            after = builder.append_basic_block()
            switch = builder.switch(raw[0], after)
            for number, equation in enumerate(equations):
                builder.position_at_end(case := builder.append_basic_block())
                switch.add_case(raw[0].type(number), case)
                builder.store(emitter._apply(equation, values[1:]), result)
                builder.branch(after)
            builder.position_at_end(after)
            return builder.load(result, typ=emitter._type)

        return lanes(types.StarArgTuple(given)), generate

    typed.__name__ = equations[0].__name__
    return intrinsic(typed)


def _larger(a: float, b: float) -> float:
    return max(a, b)


larger = lanewise(_larger)
