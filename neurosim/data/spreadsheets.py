"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from itertools import islice

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from neurosim.data import spelling
from neurosim.data.header_finding import SAMPLE, Hints, find_layout
from neurosim.data.sheet import Sheet, check_cells, gaps_among
from neurosim.errors import InputError, unknown


def read_workbook(content: bytes, file: str, hints: Hints, megabytes: int) -> Sheet:
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)), file, megabytes)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if hints.sheet and hints.sheet not in book.sheet_names:
            raise unknown("sheet", hints.sheet, book.sheet_names, "sheet")
        titles = [hints.sheet] if hints.sheet else book.sheet_names
        pages = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        page = max(pages, key=lambda page: page.height * page.width)
        rows, width = (last + 1 for last in page.end or (0, 0))
        check_cells(rows * width, "a sheet spans", file)
        grid = page.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        message = f"this workbook cannot be opened ({error}). Save it again, as .xlsx or CSV."
        raise InputError(message, file=file) from None

    filled = [(n, row) for n, row in enumerate(grid, start=1) if any(map(_text, row))]
    if not filled:
        raise InputError(f"the sheet '{page.name}' is empty.", file=file)
    sample = [list(map(_text, row)) for _, row in islice(filled, SAMPLE)]
    layout = find_layout(sample, hints)
    body = filled[layout.start :]
    typed = (cell for _, row in body[:SAMPLE] for cell in row if isinstance(cell, str))
    lines = np.array([n for n, _ in body])
    sheet = Sheet(
        file,
        lines,
        named=bool(layout.names),
        decimal=hints.mark(typed),
        notes=layout.notes,
        passed_over=gaps_among(lines),
    )
    if len(book.sheet_names) > 1 and not hints.sheet:
        sheet.notes.append(f"Read the largest sheet, '{page.name}'. Set `sheet` for another.")
    names = layout.names or [""] * len(sample[0])
    columns = [[None if row[n] == "" else row[n] for _, row in body] for n in range(len(names))]
    # A sheet's table need not start in column A.
    used = [n for n, cells in enumerate(columns) if names[n] or cells.count(None) < len(cells)]
    return sheet.add([names[n] for n in used], (columns[n] for n in used))


def _text(cell: object) -> str:
    return spelling.as_label(cell) if isinstance(cell, float) else spelling.tidy(str(cell))


def _check_size(archive: zipfile.ZipFile, file: str, megabytes: int) -> None:
    if sum(part.file_size for part in archive.infolist()) > megabytes * 10**6:
        raise InputError(f"unpacked, it is over the limit of {megabytes} MB.", file=file)
    # The reader fills in the whole rectangle, so one stray far-off cell could exhaust memory.
    for name in archive.namelist():
        with archive.open(name) as part:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4000))
        if corner:
            columns = sum((letter - 64) * 26**n for n, letter in enumerate(corner[1][::-1]))
            check_cells(columns * int(corner[2]), "a sheet spans", file)
