"""A formula as gates, one for each operation. It is parsed, and never executed."""

import ast
import re
from collections.abc import Collection, Sequence
from math import isfinite, log, pi

from neurosim.building.plans import UnitPlan
from neurosim.errors import InputError, counted, unknown
from neurosim.maths.primitives import OPERATORS
from neurosim.maths.syntax import Scope, Walker
from neurosim.model.activations import ACTIVATIONS, ActivationSpec
from neurosim.model.gates import GATES

MOST_OPERATIONS = 200
GateInput = str | float
"""The name of a unit or parameter, or a number."""

_GATES = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_CONSTANTS = {"pi": pi, "π": pi}
_SIGNS = str.maketrans(
    {"^": "**", "²": "**2", "³": "**3", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "÷": "/"}
)
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?P<name>[^\W\d]\w*)|(?P<sign>\*\*|[-+*/(),])|\S")
_HOW = "Use + - * / ^, brackets, numbers, units, parameters, gates and activations."


def formula_units(plan: UnitPlan, text: str, known: Collection[str]) -> list[UnitPlan]:
    """`known` has the units and parameters that it may name.

    >>> units = formula_units(UnitPlan("f", "O"), "(x + y) * 2", ["x", "y"])
    >>> [(unit.name, unit.gate, unit.pre) for unit in units]
    [('f.1', 'add', ['x', 'y']), ('f', 'multiply', ['f.1', 2.0])]
    """
    if plan != UnitPlan(plan.name, plan.set, pre=plan.pre) or plan.pre:
        raise InputError(f"the formula says all that {plan.name} does. Leave out its other keys.")
    gates = _Gates(plan.name, str(text), known)
    result = gates.walk(gates.tree, Scope(None, gates.names))
    if not gates.plans or result != gates.plans[-1].name:
        gates.unit("add", [result])
    whole = gates.plans[-1]._replace(name=plan.name, set=plan.set, part_of=None)
    return [*gates.plans[:-1], whole._replace(formula=" ".join(str(text).split()))]


def _function(typed: str) -> str | None:
    word = "sigmoid" if typed == "σ" else typed.lower()
    return word if word in (*GATES, *ACTIVATIONS, "sqrt") else None


class _Gates(Walker[GateInput]):
    def __init__(self, name: str, text: str, known: Collection[str]) -> None:
        self.name, self.known = name, known
        self.plans: list[UnitPlan] = []
        self.names: dict[str, str] = {}
        """Python's parser only sees stand-ins, so that a unit may be called `in` or `lambda`."""
        try:
            self.tree = ast.parse(" ".join(self._tokens(text)), mode="eval").body
        except SyntaxError:
            opened, closed = text.count("("), text.count(")")
            brackets = f"it has {opened} ( and {closed} ). Make them match."
            mend = brackets if opened != closed else "look for a missing or doubled sign or term."
            raise InputError(f"the formula for {name} cannot be read: {mend}") from None

    def _tokens(self, text: str) -> list[str]:
        tokens, before, operations = [], None, 0
        for token in _TOKEN.finditer(text.translate(_SIGNS)):
            kind, word = token.lastgroup, token[0]
            if kind is None:
                if word == "=":
                    raise InputError(f"leave out the =, and write only what {self.name} equals.")
                raise InputError(f"a formula cannot hold `{word}`. {_HOW}")
            if before and kind != "sign" and before not in self.known and _function(before):
                raise InputError(f"{before} needs brackets, as in {before}({word}).")
            if before and (kind != "sign" or (word == "(" and not self._is_function(before))):
                raise InputError(f"a sign is missing after `{before}`. Write {before}*{word}.")
            operations += kind == "sign" and word != ")"
            if operations > MOST_OPERATIONS:
                raise InputError(
                    f"a formula has at most {MOST_OPERATIONS} signs and brackets. Give parts of "
                    "it units of their own."
                )
            before = word if kind != "sign" or word == ")" else None
            if kind == "name":
                self.names[word := f"n{len(self.names)}"] = token[0]
            tokens.append(repr(self.number(float(word))) if kind == "number" else word)
        return tokens

    def _is_function(self, word: str) -> bool:
        is_term = word in self.known or word in _CONSTANTS
        return word.isidentifier() and (_function(word) is not None or not is_term)

    def unit(
        self, gate: str, operands: Sequence[GateInput], activation: ActivationSpec = "linear"
    ) -> str:
        name = f"{self.name}.{len(self.plans) + 1}"
        self.plans.append(UnitPlan(name, "H", None, [*operands], activation, gate, self.name))
        return name

    def number(self, value: float) -> float:
        if isinstance(value, complex) or not isfinite(value):
            raise InputError(f"a part of the formula for {self.name} has no finite value. Mend it.")
        return value

    def symbol(self, operand: str) -> GateInput:
        if operand not in self.known:
            if operand in _CONSTANTS:
                return _CONSTANTS[operand]
            if operand == "e":  # As a constant, it would hide a unit or parameter left undeclared.
                raise InputError("no unit or parameter is named e. For e^x, write exp(x).")
            if _function(operand):
                raise InputError(f"{operand} needs brackets, as in {operand}(x).")
            raise unknown("unit or parameter", operand, self.known)
        return operand

    def operation(self, name: str, operands: Sequence[GateInput]) -> GateInput:
        if not any(isinstance(operand, str) for operand in operands):
            try:
                return self.number(OPERATORS[name](*operands))
            except ArithmeticError:
                return self.number(float("inf"))
        if name == "neg":
            return self.unit("multiply", [*operands, -1.0])
        if name != "^":
            return self.unit(_GATES[name], operands)
        base, exponent = operands
        if not isinstance(exponent, str):
            return self.unit("add", [base], {"power": {"exponent": exponent}}) if exponent else 1.0
        if isinstance(base, str) or base <= 0:
            raise InputError("a power must be a number. For a^b, write exp(b*ln(a)).")
        return self.unit("add", [self.unit("multiply", [exponent, log(base)])], "exp")

    def call(self, node: ast.Call, scope: Scope) -> GateInput:
        typed = self.names.get(ast.unparse(node.func), "")
        if (word := _function(typed)) is None:
            activations = [name for name, f in ACTIVATIONS.items() if f.group is None]
            raise unknown("function", typed, [*GATES, "sqrt", *activations])
        if word in ACTIVATIONS and ACTIVATIONS[word].group is not None:
            raise InputError(f"{word} spans a group of units. Give it as their activation.")
        operands = [self.walk(argument, scope) for argument in node.args]
        if word in GATES:
            if len(operands) < GATES[word].fewest:
                raise InputError(f"{word} takes {GATES[word].fewest} or more terms. Add one.")
            return self.unit(word, operands)
        if len(operands) != 1:
            mend = "Join them with a sign, and write decimals with a point."
            if word in ACTIVATIONS and (option := next(iter(ACTIVATIONS[word].options), None)):
                unit = f"{{gate: add, pre: [x], activation: {{{word}: {{{option}: 0.5}}}}}}"
                mend = f"To set its {option}, give it a unit of its own: {unit}."
            has = counted(len(operands), "term")
            raise InputError(f"{word} takes one term, and has {has}. {mend}")
        if word == "sqrt":
            return self.operation("^", [*operands, 0.5])
        return self.unit("add", operands, word)

    def refusal(self, node: ast.expr, scope: Scope) -> InputError:
        return InputError(
            f"the formula for {self.name} must be one expression, with a point for decimals. {_HOW}"
        )
