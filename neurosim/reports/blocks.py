"""The pieces that a report is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from neurosim.errors import unknown
from neurosim.files import check_writable, write_whole

if TYPE_CHECKING:
    from neurosim.explain.derivation import Derivation
    from neurosim.explain.notation import Notation

PICTURE_ENDINGS = ".svg", ".png", ".pdf"


class Precise(NamedTuple):
    """A number to be shown with at least this many decimals."""

    value: float
    places: int


Cell = str | float | Precise | list[float] | list[str] | None


class Block:
    def format(self, format: str = "text", digits: int = 4) -> str:
        """As text, markdown, latex, csv or json."""
        from neurosim.reports.formats.writers import writer

        return writer(format, digits).block(self)

    def __repr__(self) -> str:
        return self.format()

    def _repr_html_(self) -> str:
        from neurosim.reports.formats.html_writer import HtmlWriter

        return HtmlWriter(4).block(self)


@dataclass(repr=False)
class Text(Block):
    text: str
    kind: Literal["title", "heading", "conventions", "say", "note"] = "note"


@dataclass(repr=False)
class Table(Block):
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    keys: int = 1
    """How many leading columns to repeat when the table is too wide for the page."""
    brief: Sequence[int] | None = None
    """The rows for people to read, where there are too many. CSV and JSON hold them all."""
    unless_drawn: bool = False
    """Whether a format that draws the network can do without it."""

    def records(self) -> list[dict[str, Any]]:
        """A mapping for each row, at full precision."""
        return [dict(zip(self.columns, map(plain, row), strict=True)) for row in self.rows]

    def insert(self, place: int, column: str, cells: Sequence[Cell]) -> None:
        self.columns.insert(place, column)
        for row, cell in zip(self.rows, cells, strict=True):
            row.insert(place, cell)

    def without(self, *columns: str) -> "Table":
        kept = [n for n, column in enumerate(self.columns) if column not in columns]
        rows = [[row[n] for n in kept] for row in self.rows]
        return replace(self, columns=[self.columns[n] for n in kept], rows=rows)

    def __getitem__(self, column: str) -> list[Any]:
        return [plain(row[self.columns.index(column)]) for row in self.rows]


@dataclass(repr=False)
class Working(Block):
    """Equations with the numbers put in."""

    lines: "list[Derivation | str]"
    notation: "Notation"
    compact: bool = False
    """For a whole phase."""


@dataclass(repr=False)
class Drawing(Block):
    """The network of a notation, with these values for its parameters."""

    notation: "Notation"
    weights: list[float]
    biases: bool


@dataclass(repr=False)
class Picture(Block):
    kind: str
    render: Callable[[str], bytes]
    """As svg, png or pdf."""
    file: Path | None = None

    def save(self, file: str | Path, keep: Iterable[Path] = ()) -> None:
        path = Path(file)
        if (ending := path.suffix.lower()) not in PICTURE_ENDINGS:
            raise unknown("ending for a picture", ending, PICTURE_ENDINGS)
        check_writable(path, keep)
        write_whole(path, self.render(ending[1:]))
        self.file = path

    def __reduce__(self) -> tuple[Any, ...]:
        """A drawing function cannot be pickled, so what it draws goes in its place."""
        drawn = {ending[1:]: self.render(ending[1:]) for ending in PICTURE_ENDINGS}
        return Picture, (self.kind, drawn.__getitem__, self.file)

    def __deepcopy__(self, memo: object) -> "Picture":
        return replace(self)


@dataclass(repr=False)
class Group(Block):
    """Several blocks from one step."""

    blocks: list[Block]


def grouped(blocks: Sequence[Block]) -> Block:
    flat = [part for block in blocks for part in parts(block)]
    return flat[0] if len(flat) == 1 else Group(flat)


def parts(block: Block) -> list[Block]:
    return block.blocks if isinstance(block, Group) else [block]


def plain(cell: Cell) -> Any:
    return cell.value if isinstance(cell, Precise) else cell
