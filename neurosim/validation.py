"""Checking users' mappings against a schema, with pydantic's findings put in plain words."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from neurosim.errors import InputError, Key, NeurosimError, unknown

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

T = TypeVar("T")
Count = Annotated[int, Field(ge=1)]
_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Schema(BaseModel):
    """A mapping with fixed keys."""

    model_config = _CONFIG | ConfigDict(frozen=True, coerce_numbers_to_str=True)


def validated(schema: type[T], raw: object) -> T:
    """`raw` as a `schema`: a Schema, a dataclass or a plain type."""
    try:
        result: T = _adapter(schema).validate_python((raw,))[0]  # type: ignore[arg-type]
    except ValidationError as error:
        raise _explained(error.errors(), schema, raw) from None
    return result


@cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    # Inside a tuple, a dataclass takes this configuration, so the core need not know of pydantic.
    return TypeAdapter(tuple[schema], config=_CONFIG)


_WANTED = {
    "float": "a number",
    "finite": "a finite number",
    "int": "a whole number",
    "bool": "true or false",
    "string": "a name or some text",
    "list": "a list, such as [1, 2]",
    "dict": "keys with values, such as {key: value}",
    "model": "keys with values, such as {key: value}",
    "dataclass": "keys with values, such as {key: value}",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def _explained(problems: "list[ErrorDetails]", schema: object, raw: object) -> NeurosimError:
    # A misspelt key also goes missing, so it is reported first. Among the branches of a union,
    # the one that got furthest is the one that was meant.
    paths = [_path(problem["loc"][1:], raw) for problem in problems]
    strays = [n for n, problem in enumerate(problems) if problem["type"] in _STRAY]
    near = [n for n, path in enumerate(paths) if path[: len(paths[0])] == paths[0]]
    chosen = strays[0] if strays else max(near, key=lambda n: len(paths[n]))
    problem, path = problems[chosen], paths[chosen]

    if isinstance(cause := problem.get("ctx", {}).get("error"), NeurosimError):
        cause.at = (*path, *cause.at)
        return cause
    if strays:
        return _stray(schema, path)
    if problem["type"] == "missing":
        return InputError(f"the key '{problem['loc'][-1]}' is missing. Add it.", *path)

    name = next((key for key in reversed(path) if isinstance(key, str)), "the value")
    given, branches = problem["input"], [problems[n] for n in near if paths[n] == path]
    if [branch["type"] for branch in branches] == ["literal_error"] and isinstance(given, str):
        return unknown(name, given, re.findall(r"'(\w+)'", problem["ctx"]["expected"]), *path)
    if isinstance(path[-1] if path else "", int):
        name = f"each item of {name}" if name != "the value" else "each item"
    wanted = " or ".join(dict.fromkeys(map(_wanted, branches)))
    if keys := _keys(schema, path):
        wanted = wanted.replace("{key: value}", f"{{{', '.join(f'{key}: …' for key in keys[:2])}}}")
    shown = "empty" if given is None else repr(given)[:60]
    mend = ""
    if isinstance(given, str) and re.fullmatch(r"-?\d+,\d+", given):
        mend = f" Write it with a point: {given.replace(',', '.')}."
    return InputError(f"{name} must be {wanted}, not {shown}.{mend}", *path)


_STRAY = ("extra_forbidden", "unexpected_keyword_argument")


def _stray(schema: object, path: tuple[Key, ...]) -> InputError:
    allowed = _keys(schema, path[:-1])
    for key in allowed:
        if path[-1] in _keys(schema, (*path[:-1], key)):
            return InputError(f"'{path[-1]}' belongs inside `{key}`. Indent it under that.", *path)
    return unknown("key", path[-1], allowed, *path)


def _wanted(problem: "ErrorDetails") -> str:
    context = problem.get("ctx", {})
    for bound, words in _BOUNDS.items():
        if bound in context:
            return f"{words} {context[bound]:,g}"
    if "min_length" in context:
        return f"a list of {context['min_length']} or more"
    return str(
        context.get("expected") or _WANTED.get(problem["type"].split("_")[0], "another kind")
    )


def _path(location: tuple[Key, ...], raw: Any) -> tuple[Key, ...]:
    """The parts of pydantic's location that are keys of `raw`. The rest name union branches."""
    path = []
    for part in location:
        in_list = isinstance(raw, list | tuple) and isinstance(part, int) and part < len(raw)
        if in_list or (isinstance(raw, Mapping) and part in raw):
            path.append(part)
            raw = raw[part]
    return tuple(path)


def _keys(schema: object, path: tuple[Key, ...]) -> list[str]:
    """The keys that `schema` allows in the mapping at `path`."""
    types: dict[str, object]
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        types = {key: field.annotation for key, field in schema.model_fields.items()}
    elif is_dataclass(schema):
        types = {field.name: field.type for field in fields(schema)}
    else:
        inside = path[1:] if getattr(schema, "__origin__", None) in (list, dict) else path
        return [key for part in get_args(schema) for key in _keys(part, inside)]
    return _keys(types.get(str(path[0])), path[1:]) if path else list(types)
