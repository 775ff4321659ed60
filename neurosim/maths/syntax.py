"""The one walk through an equation's syntax tree. A back end says what to make of each part."""

import ast
import builtins
import inspect
import linecache
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from neurosim.errors import InputError
from neurosim.maths.primitives import FUNCTIONS, REDUCTIONS, Equation, dot

T = TypeVar("T")
Operand = Any
"""Whatever a back end binds to a symbol: a number or a vector, in its own form."""

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_COMPARISONS = {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<="}
_NAMES: dict[object, str] = {function: name for name, function in (FUNCTIONS | REDUCTIONS).items()}
_NAMES |= {math.exp: "exp", math.log: "ln", math.log1p: "log1p", math.sqrt: "sqrt"}


@cache
def symbols(equation: Equation) -> tuple[str, ...]:
    return equation.__code__.co_varnames[: equation.__code__.co_argcount]


@cache
def _functions_in(source: str) -> list[ast.FunctionDef | ast.Lambda]:
    kinds = ast.FunctionDef, ast.Lambda
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)]


@cache
def _returned(equation: Equation) -> ast.expr:
    code = equation.__code__
    source = "".join(linecache.getlines(code.co_filename, equation.__globals__))
    found = [
        node
        for node in _functions_in(source)
        if node.lineno == code.co_firstlineno
        and tuple(argument.arg for argument in node.args.args) == symbols(equation)
    ]
    match found:
        case [ast.Lambda(body=expression)]:
            return expression
        case [ast.FunctionDef(body=[*before, ast.Return(ast.expr() as expression)])]:
            if all(isinstance(statement, ast.Expr) for statement in before):
                return expression
    raise InputError(
        f"{equation.__name__} cannot be read as an equation. Write it with `def`, in a file or a "
        "notebook, with a single `return` and no other statement."
    )


class Scope(NamedTuple):
    equation: Equation | None
    operands: Mapping[str, Operand]

    def outside(self, node: ast.expr) -> object:
        """What a name that is not one of its symbols stands for, where the equation was written."""
        assert self.equation is not None
        match node:
            case ast.Attribute(module, name):
                return getattr(self.outside(module), name, None)
            case ast.Name(name):
                cells = zip(
                    self.equation.__code__.co_freevars, self.equation.__closure__ or (), strict=True
                )
                for names in ({n: c.cell_contents for n, c in cells}, self.equation.__globals__):
                    if name in names:
                        return names[name]
                return getattr(builtins, name, None)
        return None


class Walker(Generic[T]):
    def number(self, value: float) -> T:
        raise NotImplementedError

    def symbol(self, operand: Operand) -> T:
        raise NotImplementedError

    def operation(self, name: str, operands: Sequence[T]) -> T:
        """One of the primitives' OPERATORS or FUNCTIONS."""
        raise NotImplementedError

    def choice(self, test: T, chosen: Callable[[], T], other: Callable[[], T]) -> T:
        raise NotImplementedError

    def reduction(self, name: str, vectors: Sequence[Operand], term: Callable[..., T]) -> T:
        """One of the REDUCTIONS, over `term` of an item from each vector."""
        raise NotImplementedError

    def apply(self, equation: Equation, operands: Sequence[Operand]) -> T:
        """Also called for an equation that another one uses."""
        if equation in _NAMES:
            return self.operation(_NAMES[equation], [self.symbol(each) for each in operands])
        scope = Scope(equation, dict(zip(symbols(equation), operands, strict=True)))
        return self.walk(_returned(equation), scope)

    def walk(self, node: ast.expr, scope: Scope) -> T:
        match node:
            case ast.Name() if node.id in scope.operands:
                return self.symbol(scope.operands[node.id])
            case ast.BinOp() if name := _OPERATORS.get(type(node.op)):
                sides = [self.walk(node.left, scope), self.walk(node.right, scope)]
                return self.operation(name, sides)
            case ast.Constant(int(number) | float(number)):
                return self.number(number)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.walk(operand, scope)
            case ast.UnaryOp(ast.USub(), operand):
                return self.operation("neg", [self.walk(operand, scope)])
            case ast.Call(_, _, []):
                return self.call(node, scope)
            case _ if scope.equation is None:
                pass
            case ast.IfExp(ast.Compare(left, [test], [right]), chosen, other):
                if type(test) in _COMPARISONS:
                    sides = [self.walk(left, scope), self.walk(right, scope)]
                    holds = self.operation(_COMPARISONS[type(test)], sides)
                    return self.choice(
                        holds, lambda: self.walk(chosen, scope), lambda: self.walk(other, scope)
                    )
            case _ if isinstance(constant := scope.outside(node), int | float):
                return self.number(constant)
        raise self.refusal(node, scope)

    def call(self, node: ast.Call, scope: Scope) -> T:
        function = scope.outside(node.func)
        name = _NAMES.get(function, "") if callable(function) else ""
        operands = scope.operands
        match node.args:
            case [ast.Name(left), ast.Name(right)] if function is dot:
                return self.reduction("total", [operands[left], operands[right]], self._times)
            case [ast.Name(vector)] if name in REDUCTIONS:
                return self.reduction(name, [operands[vector]], self.symbol)
            case [
                ast.GeneratorExp(term, [ast.comprehension(ast.Name(item), ast.Name(vector), [])])
            ] if name in REDUCTIONS:
                return self.reduction(
                    name,
                    [operands[vector]],
                    lambda each: self.walk(term, Scope(scope.equation, {**operands, item: each})),
                )
        if name in FUNCTIONS:
            function, count = FUNCTIONS[name], 2 if name in ("min", "max") else 1
        elif inspect.isfunction(function) and not name and function is not dot:
            count = len(symbols(function))
        else:
            raise self.refusal(node, scope)
        if len(node.args) != count:
            raise self.refusal(node, scope)
        arguments = [
            operands[each.id]
            if isinstance(each, ast.Name) and each.id in operands
            else self.walk(each, scope)
            for each in node.args
        ]
        return self.apply(function, arguments)

    def _times(self, left: Operand, right: Operand) -> T:
        return self.operation("*", [self.symbol(left), self.symbol(right)])

    def refusal(self, node: ast.expr, scope: Scope) -> InputError:
        assert scope.equation is not None
        return InputError(
            f"{scope.equation.__name__} uses `{ast.unparse(node)}`, which cannot be compiled or "
            "shown. Keep to + - * / **, `a if x > y else b`, other equations, and "
            f"{', '.join([*FUNCTIONS, *REDUCTIONS])} and dot."
        )


class _Outline(Walker[str]):
    def number(self, value: float) -> str:
        return repr(value)

    def symbol(self, operand: str) -> str:
        return operand

    def operation(self, name: str, operands: Sequence[str]) -> str:
        return f"{name}({', '.join(operands)})"

    def choice(self, test: str, chosen: Callable[[], str], other: Callable[[], str]) -> str:
        return self.operation("if", [test, chosen(), other()])

    def reduction(self, name: str, vectors: Sequence[str], term: Callable[..., str]) -> str:
        return self.operation(name, [*vectors, term(*(f"each {vector}" for vector in vectors))])


def outline(equation: Equation) -> str:
    """All that an equation does, as text. It raises if a back end could not follow it.

    >>> from neurosim.maths.primitives import σ
    >>> outline(σ)
    '/(1, +(1, exp(neg(x))))'
    """
    return _Outline().apply(equation, symbols(equation))
