"""An equation's syntax tree with its operands put in, tidied as a person would write it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf

from neurosim.errors import counted
from neurosim.explain.quantity import Quantity
from neurosim.explain.tracing import Traced
from neurosim.maths.primitives import FUNCTIONS, ON_PAPER, OPERATORS, REDUCTIONS, Equation, σ
from neurosim.maths.syntax import Operand, Walker
from neurosim.model.unit import Connection, Unit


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
    general: Quantity | None = None
    """Its name in the general equation, if that is another."""


@dataclass(frozen=True)
class Operation:
    operator: str
    """+, -, *, /, ^, neg, product, a comparison, if (test, then, else), or a function's name."""
    operands: "tuple[Expression, ...]"


@dataclass(frozen=True)
class Sum:
    terms: "tuple[Expression, ...]"
    index: str
    over: str
    """Pre, Suc, O, group, layer or rows."""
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

_SUMS = {
    "z": ("v", "Pre"),
    "back": ("k", "Suc"),
    "E": ("o", "O"),
    "L": ("k", "O"),
    "batch": ("r", "rows"),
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
    if operator == "^" and right in (ZERO, ONE):
        return left if right == ONE else ONE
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


def _constant(expression: Expression) -> float | None:
    inner = _negative(expression) or expression
    sign = 1 if inner is expression else -1
    return sign * inner.value if isinstance(inner, Constant) else None


def value_of(expression: Expression) -> float:
    match expression:
        case Operation("if", (test, chosen, other)):
            return value_of(chosen if value_of(test) else other)
        case Operation("product", operands):
            return REDUCTIONS["product"](map(value_of, operands))
        case Operation(name, operands):
            return (OPERATORS | FUNCTIONS | {"σ": σ})[name](*map(value_of, operands))
        case Sum(terms):
            return sum(map(value_of, terms))
        case Either(_, particular):
            return value_of(particular)
    return expression.value


class ExpressionBuilder(Walker[Expression]):
    """`operand` turns each Traced operand into a name, or into its own expression."""

    def __init__(self, operand: Callable[[Traced], Expression], most: int | None) -> None:
        """Sums are cut after `most` terms. With no such limit the result is for a machine."""
        self.operand, self.most = operand, most
        self._nodes: list[Traced] = []

    def of(self, node: Traced) -> Expression:
        assert node.equation is not None
        self._nodes.append(node)
        try:
            return self.apply(node.equation, node.operands)
        finally:
            self._nodes.pop()

    def apply(self, equation: Equation, operands: Sequence[Operand]) -> Expression:
        if self.most is None:
            return super().apply(equation, operands)
        if equation is σ:
            return Operation("σ", (self.symbol(operands[0]),))
        return super().apply(ON_PAPER.get(equation, equation), operands)

    def number(self, value: float) -> Expression:
        return negated(Constant(-value)) if value < 0 else Constant(value + 0)

    def symbol(self, operand: Operand) -> Expression:
        if isinstance(operand, Traced):
            if operand.name == "rest":
                return Rest(operand.operands[0], operand, self.operand(operand.operands[1]))
            return self.operand(operand)
        return self.number(operand) if isinstance(operand, int | float) else operand

    def operation(self, name: str, operands: Sequence[Expression]) -> Expression:
        if name == "neg":
            return negated(operands[0])
        constants = [value for each in operands if (value := _constant(each)) is not None]
        if len(constants) == len(operands) and name in ("-", ">", ">=", "<", "<="):
            return self.number(OPERATORS[name](*constants))
        # The greatest of no numbers is −∞, and the least is ∞.
        if (name[0], _constant(operands[-1])) in ((">", -inf), ("<", inf)):
            return ONE
        if name == "max" and _constant(operands[1]) == -inf:
            return operands[0]
        if name in ("+", "-", "*", "/", "^"):
            return combined(name, *operands)
        match name, operands:
            case "exp", [Operation("-", (power, Operation("ln", (whole,))))]:
                return combined("/", Operation("exp", (power,)), whole)
        return Operation(name, tuple(operands))

    def choice(
        self, test: Expression, chosen: Callable[[], Expression], other: Callable[[], Expression]
    ) -> Expression:
        if isinstance(test, Constant):
            return chosen() if test.value else other()
        return Operation("if", (test, chosen(), other()))

    def reduction(
        self, name: str, vectors: Sequence[Operand], term: Callable[..., Expression]
    ) -> Expression:
        items = list(zip(*vectors, strict=True))
        shown = len(items) if self.most is None or len(items) <= self.most + 1 else self.most
        terms = [term(*each) for each in items[:shown]]
        if rest := items[shown:]:
            value = REDUCTIONS[name](value_of(term(*each)) for each in rest)
            terms.append(Rest(counted(len(rest), "more term"), value))
        if name != "total":
            if len(terms) > 1:
                return Operation({"greatest": "max", "least": "min"}.get(name, name), tuple(terms))
            return terms[0] if terms else self.number(REDUCTIONS[name](()))
        node, first = self._nodes[-1], getattr(items[0][-1], "owner", None) if items else None
        index, over = _SUMS.get(node.name, ("k", "layer"))
        first = first.unit if isinstance(first, Connection) and over == "layer" else first
        over = "group" if node.name == "L" and node.owner else over
        return summation(terms, index, over, first.name if isinstance(first, Unit) else None)


def leaves(expression: Expression) -> list[Named]:
    match expression:
        case Named():
            return [expression]
        case Operation(_, inside) | Sum(inside):
            return [leaf for part in inside for leaf in leaves(part)]
        case Either(_, particular):
            return leaves(particular)
    return []
