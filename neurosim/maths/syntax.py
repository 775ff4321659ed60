"""An equation's syntax tree, from which it is compiled and printed."""

import ast
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path

Equation = Callable[..., float]


@cache
def _functions(file: str) -> dict[str, ast.FunctionDef]:
    body = ast.parse(Path(file).read_bytes()).body
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}


def parts(equation: Equation) -> tuple[list[str], ast.expr]:
    """Its symbols, and the expression that it returns."""
    function = _functions(inspect.getfile(equation))[equation.__name__]
    last = function.body[-1]
    assert isinstance(last, ast.Return) and last.value is not None
    return [argument.arg for argument in function.args.args], last.value
