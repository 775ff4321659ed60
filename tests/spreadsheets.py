"""Reading workbooks, and having LibreOffice work them out."""

import subprocess

import openpyxl


def last_line(path):
    _, names, *_, values = openpyxl.load_workbook(path, data_only=True)["Training"].values
    return dict(zip(names, values, strict=True))


def recalculate(folder):
    """Returns the folder of the results. openpyxl drops the stored values, so none is kept."""
    books = sorted(folder.glob("*.xlsx"))
    for book in books:
        openpyxl.load_workbook(book).save(book)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    options = "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"
    subprocess.run(["soffice", profile, *options, *books], check=True, timeout=300)
    return folder / "out"
