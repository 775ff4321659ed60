"""Telling neurosim's own files, unchanged since it wrote them, from any other.

A seal is a last comment that holds a digest of the rest, so that an edit breaks it.
"""

import hashlib
import io
import re
import zlib
from pathlib import Path

MODEL, EXERCISE = "model", "exercise"
"""The other kinds are named by their ending."""

_WORDS = b"Written by neurosim. Seal: "
_MOST_BYTES = 500 * 10**6
_COMMENTS = {
    **dict.fromkeys((".md", ".html", ".svg", ".graphml", ".xml"), b"\n<!-- %b -->\n"),
    ".tex": b"%% %b\n",
    ".dot": b"// %b\n",
}
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
_REPLACED_END = {".png": _PNG_END, ".xlsx": b"\0\0", ".pdf": b""}
"""A PNG's last chunk must stay last, and a zip archive ends with the length of its comment."""

# Matplotlib dates a picture unless it is told not to. Its PNG files are all alike.
_UNSEALED = {
    ".md": rb"# [^\n]*\n\nConventions: .*\n\*\*The rows?\*\*\n.*\|\n(\n[^\n]+\n)?\Z",
    ".tex": rb"\\documentclass\[a4paper,10pt\]\{article\}\n.{,400}\\newcommand\{\\general\}",
    ".html": rb'<!doctype html>.*<input type="checkbox" id="quiz"> Quiz me.*<section id="working"',
    ".svg": rb'<svg [^>]*"max-width:100%;height:auto" font-family="Helvetica,Arial,sans-serif">'
    rb"|(?!.{,1000}<dc:date>).{,1000}<dc:title>Matplotlib v",
    ".pdf": rb"(?!.*/CreationDate).*/Creator \(Matplotlib v",
    ".dot": rb"digraph network \{\n  rankdir=LR;\n  node \[[^\n]*\n[^\n]*, set=[IHO]",
    ".graphml": rb'.{,800}attr.name="bias".{,99}attr.name="activation".{,99}attr.name="set"',
    ".xml": rb".{,200}<text>\$course\$/[^\n]*/Exercise 1</text>.{,200}<text>Exercise 1: ",
}
"""How a file of each kind looks when it has no seal."""


def sealed(content: bytes, kind: str) -> bytes:
    if kind not in _COMMENTS and kind not in _REPLACED_END:
        return content
    body = content.removesuffix(_REPLACED_END.get(kind, b""))
    return body + _seal(body, kind)


def _seal(body: bytes, kind: str) -> bytes:
    words = _WORDS + hashlib.sha256(body).hexdigest()[:16].encode()
    if kind == ".png":
        chunk = b"tEXtComment\0" + words
        return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + _PNG_END
    if kind == ".xlsx":
        return len(words).to_bytes(2, "little") + words
    return _COMMENTS[".tex" if kind == ".pdf" else kind] % words


def is_ours(path: Path, kind: str, new: bytes | None = None) -> bool:
    """Whether neurosim wrote this file as that kind, and no edit of it can be seen.

    A quiz with no seal is taken for unedited only if all its questions are in the `new` one.
    """
    if kind == MODEL:
        with path.open("rb") as file:
            return bool(re.match(rb'\s*\{\s*"format":\s*"neurosim-model"', file.read(200)))
    if not sealed(b"", kind) or path.stat().st_size > _MOST_BYTES:
        return False
    content = path.read_bytes()
    if kind in _COMMENTS and content.endswith(b"\r\n"):
        # Git on Windows changes the ends of lines, which is no edit.
        content = content.replace(b"\r\n", b"\n")
    if _WORDS in content:
        body = content[: -len(_seal(b"", kind))]
        return content == body + _seal(body, kind)
    if kind == ".xlsx":
        return _is_unsealed_workbook(content)
    if kind == ".xml" and new is not None:
        return new.startswith(content.removesuffix(b"</quiz>\n"))
    return kind in _UNSEALED and bool(re.match(_UNSEALED[kind], content, re.DOTALL))


def _is_unsealed_workbook(content: bytes) -> bool:
    """XlsxWriter gives the version of Excel 2007, which any program that saves it changes."""
    import zipfile

    signs = {"docProps/app.xml": b"<AppVersion>12.0000<", "xl/sharedStrings.xml": b"a yellow cell"}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            return all(sign in book.open(part).read(10**6) for part, sign in signs.items())
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError):
        return False
