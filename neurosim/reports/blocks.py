"""The pieces that a report is made of, as users get them: each can show itself."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from neurosim.errors import unknown
from neurosim.files import check_writable, write_whole
from neurosim.reports.contents import (
    Content,
    DrawingContent,
    GroupContent,
    PictureContent,
    TableContent,
    TextContent,
    WorkingContent,
    plain,
)
from neurosim.reports.formats.writers import writer

PICTURE_ENDINGS = ".svg", ".png", ".pdf"


class Block(Content):
    def format(self, format: str = "text", digits: int = 4) -> str:
        """As text, markdown, latex, csv or json."""
        return writer(format, digits).block(self)

    def __repr__(self) -> str:
        return self.format()

    def _repr_html_(self) -> str:
        from neurosim.reports.formats.html_writer import HtmlWriter

        return HtmlWriter(4).block(self)


class Text(TextContent, Block):
    pass


class Table(TableContent, Block):
    def __getitem__(self, column: str) -> list[Any]:
        return [plain(row[self.columns.index(column)]) for row in self.rows]


class Working(WorkingContent, Block):
    pass


class Drawing(DrawingContent, Block):
    pass


class Picture(PictureContent, Block):
    def save(self, file: str | Path, keep: Iterable[Path] = ()) -> None:
        path = Path(file)
        if (ending := path.suffix.lower()) not in PICTURE_ENDINGS:
            raise unknown("ending for a picture", ending, PICTURE_ENDINGS)
        check_writable(path, keep)
        write_whole(path, self.render(ending[1:]))
        self.file = path

    def __reduce__(self) -> tuple[object, ...]:
        """A drawing function cannot be pickled, so what it draws goes in its place."""
        drawn = {ending[1:]: self.render(ending[1:]) for ending in PICTURE_ENDINGS}
        return Picture, (self.kind, drawn.__getitem__, self.file)

    def __deepcopy__(self, memo: object) -> "Picture":
        return replace(self)


class Group(GroupContent, Block):
    blocks: list[Block]


def grouped(blocks: Sequence[Block]) -> Block:
    flat = [part for block in blocks for part in parts(block)]
    return flat[0] if len(flat) == 1 else Group(flat)


def parts(block: Block) -> list[Block]:
    return block.blocks if isinstance(block, Group) else [block]
