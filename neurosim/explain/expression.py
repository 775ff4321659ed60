"""An equation's syntax tree with its operands put in, tidied as a person would write it."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from neurosim.errors import counted
from neurosim.explain.quantity import Quantity
from neurosim.explain.tracing import Traced
from neurosim.maths import primitives
from neurosim.maths.syntax import Equation, parts
from neurosim.model.unit import Parameter, Unit


@dataclass(frozen=True)
class Constant:
    value: float


@dataclass(frozen=True, eq=False)
class Named:
    quantity: Quantity
    value: float
    node: Traced | None = None
    row: int | None = None
    by: Quantity | None = None
    """Makes it the partial derivative of `quantity` by this."""

    def renamed(self, quantity: Quantity) -> "Named":
        return replace(self, quantity=quantity)


@dataclass(frozen=True)
class Operation:
    operator: str
    """+, -, *, /, ^, neg, a comparison, if (test, then, else), or a function's name."""
    operands: "tuple[Expression, ...]"


@dataclass(frozen=True)
class Sum:
    terms: "tuple[Expression, ...]"
    index: str
    over: str
    """Pre, Suc, O, layer or rows."""
    first: str | None = None
    """The unit that the index stands for in the first term."""


@dataclass(frozen=True)
class Rest:
    """The terms that a long sum leaves out."""

    what: str
    value: float
    like: "Expression | None" = None
    """One of them, for the general equation."""


@dataclass(frozen=True)
class Either:
    """Written one way in the general equation, and another for the units at hand."""

    general: "Expression"
    particular: "Expression"


Expression = Constant | Named | Operation | Sum | Rest | Either
ZERO, ONE = Constant(0), Constant(1)

GATHERED = "gathered", "mean", "decayed"
"""The stages of g, on its way from the rows' gradients to the optimizer."""
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_COMPARISONS = {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<="}
_SUMS = {
    "z": ("v", "Pre"),
    "back": ("k", "Suc"),
    "E": ("o", "O"),
    "L": ("k", "O"),
    "gathered": ("r", "rows"),
}


def _negative(expression: Expression) -> Expression | None:
    """What it is the negative of, if it is written with a minus in front."""
    if isinstance(expression, Operation) and expression.operator == "neg":
        return expression.operands[0]
    return None


def negated(expression: Expression) -> Expression:
    if expression == ZERO:
        return ZERO
    if isinstance(expression, Rest):
        return replace(expression, value=-expression.value)
    return _negative(expression) or Operation("neg", (expression,))


def combined(operator: str, left: Expression, right: Expression) -> Expression:
    """Leaves out 1·, + 0 and the like, and brings minus signs to the front of a product."""
    if operator in "*/":
        if inner := _negative(left):
            return negated(combined(operator, inner, right))
        if inner := _negative(right):
            return negated(combined(operator, left, inner))
        if right == ONE or left == ZERO:
            return left
        if operator == "*" and (left == ONE or right == ZERO):
            return right
    if operator in "+-":
        if right == ZERO:
            return left
        if left == ZERO:
            return right if operator == "+" else negated(right)
        if inner := _negative(right):
            return Operation("-" if operator == "+" else "+", (left, inner))
    return Operation(operator, (left, right))


def summation(
    terms: list[Expression], index: str, over: str, first: str | None = None
) -> Expression:
    if not terms:
        return ZERO
    if _negative(terms[0]) and all(_negative(term) or isinstance(term, Rest) for term in terms):
        return negated(Sum(tuple(map(negated, terms)), index, over, first))
    return Sum(tuple(terms), index, over, first)


class Builder:
    """`operand` turns each Traced operand into a name, or into its own expression."""

    def __init__(self, operand: Callable[[Traced], Expression], most: int | None) -> None:
        """Sums are cut after `most` terms. With no such limit the result is for a machine."""
        self.operand, self.most = operand, most

    def of(self, node: Traced) -> Expression:
        assert node.equation is not None
        return self._applied(node.equation, node.operands, node)

    def _applied(self, equation: Equation, operands: Any, node: Traced) -> Expression:
        symbols, tree = parts(equation)
        return self._build(tree, dict(zip(symbols, operands, strict=True)), node)

    def _value(self, value: Any) -> Expression:
        if isinstance(value, Traced):
            if value.name == "rest":
                return Rest(value.operands[0], value, self.operand(value.operands[1]))
            return self.operand(value)
        return Constant(value) if isinstance(value, int | float) else value

    def _build(self, tree: ast.expr, symbols: dict[str, Any], node: Traced) -> Expression:
        def build(part: ast.expr) -> Expression:
            return self._build(part, symbols, node)

        match tree:
            case ast.Name(name):
                return self._value(symbols[name])
            case ast.Constant(int(number) | float(number)):
                return Constant(number)
            case ast.UnaryOp(ast.USub(), operand):
                return negated(build(operand))
            case ast.BinOp(left, operator, right):
                return combined(_OPERATORS[type(operator)], build(left), build(right))
            case ast.Compare(left, [test], [right]):
                return Operation(_COMPARISONS[type(test)], (build(left), build(right)))
            case ast.IfExp(test, chosen, other):
                return Operation("if", (build(test), build(chosen), build(other)))
            case ast.Call(ast.Name("dot" | "total" | "ln_sum_exp" as name), vectors):
                return self._sum(name, [symbols[ast.unparse(vector)] for vector in vectors], node)
            case ast.Call(ast.Name("greatest"), [ast.Name(vector)]):
                return Operation("max", tuple(map(self._value, symbols[vector])))
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, tuple(map(build, arguments)), node)
        raise NotImplementedError(f"an equation cannot use `{ast.unparse(tree)}`")

    def _call(self, name: str, arguments: tuple[Expression, ...], node: Traced) -> Expression:
        if name in ("exact", "ln_sigmoid") and self.most is None:
            return self._applied(getattr(primitives, name), arguments, node)
        if name == "exact":
            return arguments[0]
        if name == "ln_sigmoid":
            return Operation("ln", (Operation("σ", arguments),))
        match name, arguments:
            case "exp", (Operation("-", (power, Operation("ln", (whole,)))),):
                return combined("/", Operation("exp", (power,)), whole)
        return Operation(name, arguments)

    def _sum(self, name: str, vectors: list[list[Any]], node: Traced) -> Expression:
        largest = self._value(vectors.pop()) if name == "ln_sum_exp" and vectors[1:] else ZERO
        count = len(vectors[0])
        shown = count if self.most is None or count <= self.most + 1 else self.most
        terms = [self._value(value) for value in vectors[0][:shown]]
        if name == "dot":
            terms = [
                combined("*", term, self._value(x))
                for term, x in zip(terms, vectors[1], strict=False)
            ]
        if name == "ln_sum_exp":
            terms = [Operation("exp", (combined("-", term, largest),)) for term in terms]
        if shown < count:
            rest = getattr(primitives, name)(*(vector[shown:] for vector in vectors))
            rest = primitives.exp(rest) if name == "ln_sum_exp" else rest
            terms.append(Rest(counted(count - shown, "more term"), rest))
        owner = getattr(vectors[-1][0], "owner", None) if count else None
        index, over = _SUMS.get(node.name, ("k", "layer"))
        total = summation(terms, index, over, owner.name if isinstance(owner, Unit) else None)
        return combined("+", largest, Operation("ln", (total,))) if name == "ln_sum_exp" else total


def quantity_of(node: Traced) -> Quantity:
    """The name that a Traced number goes by."""
    name, owner = node.name, node.owner
    if isinstance(owner, Parameter):
        forms = {
            "gradient": "gradient",
            "share": "gradient",
            "change": "change",
            "last change": "last",
        }
        if name in forms or name in ("W", "b"):
            share = node.share if name == "share" else None
            return Quantity.of(owner, forms.get(name, "new" if node.equation else ""))._replace(
                share=share
            )
        form, _, symbol = ("g" if name in GATHERED else name).rpartition(" ")
        return Quantity(symbol, Quantity.of(owner).units, form and "old")
    units = (owner.name,) if owner else ()
    if name in ("dE/dy", "dE/ds", "share"):
        return Quantity("y" if name == "dE/dy" else "s", units, "gradient", node.share)
    return Quantity("delta" if name == "signal" else name, units)


def leaves(expression: Expression) -> list[Named]:
    match expression:
        case Named():
            return [expression]
        case Operation(_, inside) | Sum(inside):
            return [leaf for part in inside for leaf in leaves(part)]
        case Either(_, particular):
            return leaves(particular)
    return []
