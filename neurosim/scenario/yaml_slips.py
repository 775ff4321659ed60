"""The usual slips in YAML, each with the line as it should have been."""

import re

import yaml

from neurosim.errors import InputError

_BRACKETED = re.compile(
    r"""(?<=[\[{,:])(\s*)((?:[^\s,:\[\]{}'"][^,:\[\]{}'"]*\[[^\[\]]*\])+[^,:\[\]{}'"]*?)(?=\s*[,:\]}])"""
)
_PROSE = re.compile(r"(\s*(?:- )?(?:say|title): +)(.+)")


def _quoted(text: str) -> str:
    return "'" + text.strip().replace("'", "''") + "'"


def _write(cause: str, corrected: str, line: int) -> InputError:
    return InputError(f"{cause} Write:\n    {corrected.strip()}", line=line)


def syntax_error(error: yaml.MarkedYAMLError, lines: list[str]) -> InputError:
    marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
    numbers = [min(mark.line, len(lines) - 1) for mark in marks] or [0]
    problem = f"{error.context or ''} {error.problem}"
    if "nesting" in problem:
        return InputError("this is nested more than YAML allows. Flatten it.", line=numbers[0] + 1)
    for number in [*numbers, max(numbers[0] - 1, 0)]:
        if mend := _mend(lines[number][:500], number + 1, "flow" in problem):
            return mend
    if "flow" in problem or "quoted scalar" in problem:
        return InputError(
            "a bracket or quote opened here is not closed, or a comma is missing. Add it.",
            line=numbers[-1] + 1,
        )
    return InputError(
        f"this is not valid YAML ({error.problem}). Check that the line is indented like its "
        "neighbours, and that each key has a colon and a space after it.",
        line=numbers[-1 if "simple key" in problem else 0] + 1,
    )


def _mend(line: str, number: int, in_brackets: bool) -> InputError | None:
    if line.startswith("```"):
        return InputError("this line is a code fence, not YAML. Delete it.", line=number)
    if re.match(r" *\t", line):
        return InputError("YAML is indented with spaces. Replace the tab.", line=number)
    if prose := _PROSE.fullmatch(line):
        try:
            list(yaml.parse(f"key: {prose[2]}"))
        except yaml.YAMLError:
            cause = "text with a colon or other YAML punctuation needs quotes."
            return _write(cause, prose[1] + _quoted(prose[2]), number)
    if in_brackets and (mend := unquoted_record(line, number)):
        return mend
    if in_brackets:
        corrected = _BRACKETED.sub(lambda found: found[1] + _quoted(found[2]), line)
        if corrected != line:
            return _write("a name with brackets needs quotes inside [ ] or { }.", corrected, number)
    if tight := re.fullmatch(r"(\s*(?:- )?\w+):(\S.*)", line):
        return _write("a colon needs a space after it.", f"{tight[1]}: {tight[2]}", number)
    return None


def unquoted_record(line: str, number: int) -> InputError | None:
    """Inside braces, the commas of `record: E, y[o1]` would start new keys."""
    if found := re.search(r"record: +([^\s'\"\[][^:}]*,[^:}]*?)(?=\s*(?:}|,\s*\w+:))", line[:500]):
        corrected = line[: found.start(1)] + _quoted(found[1]) + line[found.end(1) :]
        return _write("several quantities need quotes inside { }.", corrected, number)
    return None


def cut_by_comment(line: str, number: int) -> InputError:
    prose = _PROSE.fullmatch(line)
    cause = "YAML ends the text at ' #', taking the rest for a comment."
    if prose:
        return _write(cause, prose[1] + _quoted(prose[2]), number)
    return InputError(f"{cause} Put the text in quotes.", line=number)


def cut_by_comma(line: str, mark: yaml.Mark) -> InputError | None:
    """Inside braces, `{rate: 0,5}` is a rate of 0 and a key named 5."""
    if re.search(r": *[-−]?\d+,$", line[: mark.column]) and line[mark.column :][:1].isdigit():
        corrected = re.sub(r"(: *[-−]?\d+),(?=\d)", r"\1.", line)
        return _write("decimals are written with a point.", corrected, mark.line + 1)
    return unquoted_record(line, mark.line + 1)
