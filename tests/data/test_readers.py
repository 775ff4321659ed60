"""One table in many forms, and files that must be refused."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import neurosim

HEADER = ["größe", "mass", "colour", "kind"]
ROWS = [
    [1.5, 1200.0, "dark red", "pear"],
    [-2.25, 950.5, "green", "apple"],
    [None, 3000.0, "green", "pear"],
    [4.0, 12.0, "None", "apple"],
    [0.125, 700.0, "dark red", "apple"],
    [3.0, 1.0, "green", "pear"],
]


def text(separator=",", header=HEADER, rows=ROWS, missing="", number=str, **dialect):
    out = io.StringIO()
    cells = [
        [missing if c is None else number(c) if isinstance(c, float) else c for c in row]
        for row in rows
    ]
    writer = csv.writer(out, delimiter=separator, **{"lineterminator": "\n", **dialect})
    writer.writerows([header, *cells] if header else cells)
    return out.getvalue()


def workbook(top=0, left=0, title=None):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet("About").write(0, 0, "Fruit")
        sheet = book.add_worksheet("Data")
        sheet.write(0, left, title)
        for n, row in enumerate([HEADER, *ROWS]):
            sheet.write_row(top + n, left, row)
    return out.getvalue()


ARFF = """% Fruit
@RELATION 'fruit data'
@attribute\t'größe' INTEGER
@ATTRIBUTE mass real % grams
@attribute colour { None, 'dark red', green }
@attribute kind{apple,pear}
@data
"""
FORMS = {
    "crlf": text(lineterminator="\r\n"),
    "old mac": text(lineterminator="\r"),
    "tabs": text("\t"),
    "bars": text("|"),
    "spaces": text(" ", missing="?").replace(" 1", " \t  1"),
    "quoted": text(quoting=csv.QUOTE_ALL),
    "padded": text(missing="NA").replace(",", " , "),
    "decimal commas": text(";", number=lambda n: str(n).replace(".", ",")),
    "german thousands": text(";", number=lambda n: f"{n:,}".translate({44: ".", 46: ","})),
    "english thousands": text(number=lambda n: f"{n:,}"),
    "quoted decimal commas": text(number=lambda n: str(n).replace(".", ",")),
    "unicode minus": text().replace("-", "−"),
    "title": "Fruit, autumn\n\n" + text(),
    "padded title": "Fruit,,,\n,,,\nsize,,looks,\n" + text(),
    "excel hint": "sep=;\n" + text(";"),
    "empty rows": text().replace("apple\n", "apple\n\n,,,\n  \n"),
    "empty last column": text(lineterminator=",\n"),
    "row numbers": text(header=["", *HEADER], rows=[[n, *r] for n, r in enumerate(ROWS)]),
    "r row names": text(rows=[[n + 1, *r] for n, r in enumerate(ROWS)]),
    "other case": text().replace("3.0,1.0,green,pear", "3.0,1.0,GREEN,Pear."),
    "totals": text() + "Total,5863.5,,\n",
    "units": text(rows=[[a, f"{mass} kg", c, d] for a, mass, c, d in ROWS]),
    "bom": text().encode("utf-8-sig"),
    "utf-16": text("\t").encode("utf-16"),
    "cp1252": text().encode("cp1252"),
    "gzip": gzip.compress(text().encode()),
    "xlsx": workbook(),
    "xlsx off the corner": workbook(3, 2, "Fruit"),
    "arff": ARFF + text(header=None, missing="?", quotechar="'").replace("dark red", "'dark red'"),
    "sparse arff": ARFF
    + "{0 1.5,1 1200,2 'dark red',3 pear}\n{0 -2.25,1 950.5,2 green}\n{0 ?,1 3000,2 green,3 pear}\n"
    + "{0 4,1 12}\n% note\n{0 0.125,1 700,2 'dark red'}\n{0 3,1 1,2 green,3 pear}",
}
X = [
    [1.5, 1200, 0, 1, 0],
    [-2.25, 950.5, 0, 0, 1],
    [(1.5 - 2.25 + 4 + 0.125 + 3) / 5, 3000, 0, 0, 1],
    [4, 12, 1, 0, 0],
    [0.125, 700, 0, 1, 0],
    [3, 1, 0, 0, 1],
]


@pytest.mark.parametrize("form", [*FORMS, "frame"])
def test_the_same_table_gives_the_same_rows_in_every_form(read_table, form):
    sim = read_table(FORMS.get(form, pd.DataFrame(ROWS, columns=HEADER)), target="Kind")
    names = ("größe", "mass", "colour=None", "colour=dark red", "colour=green", "kind=pear")
    assert names == sim.network.U
    assert sim.data.train.x.tolist() == X
    assert sim.data.train.d.ravel().tolist() == [1, 0, 1, 0, 0, 1]


@pytest.mark.parametrize("separator", ",;\t")
def test_without_a_header_no_row_is_lost(read_table, separator):
    sim = read_table(text(separator, header=None), target=4)
    assert sim.data.train.x.tolist() == X


def test_a_table_of_labels_alone_is_read_with_or_without_its_header(read_table):
    rows = [["sun", "hot", "no"], ["sun", "mild", "yes"], ["rain", "mild", "no"]] * 2
    assert read_table(text(header=["sky", "air", "play"], rows=rows)).network.O == ("play=yes",)
    assert len(read_table(text(header=None, rows=rows)).data.train) == 6


def test_a_header_of_column_numbers_is_not_a_row(read_table):
    frame = pd.DataFrame(np.random.default_rng(0).random((5, 4)))
    assert len(read_table(frame.to_csv(index=False)).data.train) == 5


def test_fann_data_brings_its_own_targets(read_table):
    sim = read_table("3 2 3\n0.5 1\n1 0 0 \n-1 2\n0 0 1\n7 8\n0 1 0\n")
    assert sim.data.train.x.tolist() == [[0.5, 1], [-1, 2], [7, 8]]
    assert sim.data.train.d.tolist() == [[1, 0, 0], [0, 0, 1], [0, 1, 0]]
    assert len(read_table("4 2 1\n5 3 0\n6 1 1\n7 2 0\n8 2 1\n", header=False).data.train) == 5


def far_off_cell():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 16_000, "b")
    return out.getvalue()


def other_zip():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.csv", text())
    return out.getvalue()


LONG = "a,b,c\n" + "".join(f"{n}.5,{n % 7},{n % 2}\n" for n in range(400))
REFUSED = [
    (text().replace("950.5", "95O.5"), 3, "'95O.5' is not one"),
    (text().replace("1.5", "l.5"), 2, "'l.5' is not one"),
    (text(header=None).replace("1.5", "l.5"), 1, "'l.5' is not one"),
    ("Title\n\n" + LONG.replace("300.5,", "\n3OO.5,"), 305, "'3OO.5' is not one"),
    (LONG.replace("300.5,6,", "300.5,"), 302, "has 2 cells, where the table has 3"),
    (LONG.replace("300.5,", "300,5,"), 302, "has 4 cells"),
    (LONG.replace("\n0.5,", "\n0,5,").replace("300.5,6,", "300.5,"), 2, "has 4 cells"),
    (LONG.replace("300.5", "inf"), 302, "too large"),
    (LONG.replace("300.5", '"300.5'), 302, "never closed"),
    ('a,b\n"1,234",x\n"2,500",y\n"7,000",x\n', 2, "could be 1234 or 1.234"),
    (ARFF + "1,2,blue,pear", 8, "not among those"),
    (ARFF + "1,2,green,pear\n1,x,green,pear", 9, "numeric attribute"),
    (ARFF + "1,2,green", 8, "one value for each"),
    (ARFF.replace("{apple,pear}", "{" + "a," * 60), 6, "write the values"),
    ("2 2 1\n0 1\n1\n1 x\n0\n", 4, "Mend that number"),
    ("3 2 1\n0 1\n1\n1 1\n0\n", 1, "promises 3 rows"),
    ("body mass kind\n1.5 a\n2.5 b\n", 1, "quotes round any name"),
    ("", None, "empty"),
    ("a,b,c\n", None, "no rows"),
    (gzip.compress(LONG.encode())[:-30], None, "cut off"),
    (workbook()[:-30], None, "cannot be opened"),
    (other_zip(), None, "cannot be opened"),
    (far_off_cell(), None, "limit is 100,000,000"),
]


@pytest.mark.parametrize(("content", "line", "words"), REFUSED, ids=[r[2] for r in REFUSED])
def test_a_faulty_file_is_refused_at_its_line(read_table, content, line, words):
    with pytest.raises(neurosim.InputError, match=words) as refusal:
        read_table(content)
    assert (refusal.value.file[-4:], refusal.value.line) == ("data", line)


def test_an_ambiguous_number_can_be_settled(read_table):
    content = 'a,b\n"1,234",x\n"2,500",y\n"7,000",x\n'
    assert read_table(content, decimal="point").data.train.x[0, 0] == 1234
    assert read_table(content, decimal="comma").data.train.x[0, 0] == 1.234


def test_an_oversized_file_is_refused_unread(read_table, tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(501 * 10**6)
    with pytest.raises(neurosim.InputError, match="limit of 500 MB"):
        read_table(tmp_path / "big.csv")


def test_whatever_is_left_out_is_said(read_table):
    rows = [
        [n * 7, f"person {n}", n / 3, None, ["2", "4", "5more"][n % 3], "ab"[n % 2]]
        for n in range(30)
    ]
    rows[4][-1] = None
    sim = read_table(
        "Survey\n" + text(header=["PersonId", "name", "age", "gap", "doors", "k"], rows=rows)
    )
    assert sim.network.I == ("age", "doors=2", "doors=4", "doors=5more")
    notes = " ".join(sim.data.notes)
    for words in ["'Survey'", "no target (line 7)", "PersonId: ident", "name: free", "gap: no val"]:
        assert words in notes


def test_a_large_file_keeps_one_type_for_each_column(read_table):
    rows = "1,5;;a\n2,5;;b\n" * 200_000
    sim = read_table("x;rare;k\n" + rows + " - ;here;a\n")
    assert sim.network.I == ("x", "rare=here")
    assert sim.data.train.x[-3:, 0].tolist() == [1.5, 2.5, 2]


@pytest.mark.parametrize("target", ["2", "mass"])
def test_the_target_has_no_say_in_which_row_is_the_header(tmp_path, target):
    path = tmp_path / "a.csv"
    path.write_text(
        "Mass\n# one, two, three, four\n" + text().replace("4.0", "2") + "\nSource: a farm", "utf-8"
    )
    sim = neurosim.fit(path, target, epochs=1, hidden=0)
    assert (sim.network.O, len(sim.data.train)) == (("mass",), 6)


def test_a_header_of_years_is_not_a_row(read_table):
    assert read_table("name,2019,2020\n" + "a,0.5,0.25\nb,0.1,0.75\n" * 3).network.O == ("2020",)


@pytest.mark.parametrize("labels", [["01", "007"], ["NA", "EU"], ["TRUE", "FALSE"], [3, 5]])
def test_answers_come_in_the_labels_as_they_were_written(read_table, labels):
    sim = read_table("x,k\n" + "".join(f"{n % 2}.5,{labels[n % 2]}\n" for n in range(6)))
    sim.train(300)
    assert sim.predict({"x": [0.5, 1.5]})["prediction"] == labels


def test_units_of_measurement_are_never_mixed(read_table):
    with pytest.raises(neurosim.InputError, match="numbers in % and others not"):
        read_table("x,k\n0.02,a\n3%,b\n0.04,a\n")
    sim = read_table("x,k\n2 kg,a\n3 kg,b\n4 kg,a\n")
    assert sim.predict({"x": "3 kg"}).rows == sim.predict({"x": 3}).rows
    with pytest.raises(neurosim.InputError, match="is in g, but was learnt in kg"):
        sim.predict({"x": "3000 g"})
