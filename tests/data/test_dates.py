"""A date is the days since 1970, however it is spelt."""

import io
from datetime import date, timedelta

import pandas as pd
import pytest

import neurosim

DAYS = [date(2023, 11, 3) + timedelta(9 * n) for n in range(14)]
FIRSTS = [date(2023, month, 1) for month in range(1, 13)]


def since_1970(days):
    return [(day - date(1970, 1, 1)).days for day in days]


def table(cells, separator=";", header=True):
    rows = [f"{cell}{separator}{n}.5\n" for n, cell in enumerate(cells)]
    return f"when{separator}y\n" * header + "".join(rows)


def spelt(format, days=DAYS):
    return [day.strftime(format) for day in days]


def column(sim):
    return sim.data.train.x[:, 0].tolist()


@pytest.mark.parametrize(
    "format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"),
        *("%d/%m/%y", "%m/%d/%y", "%d-%m-%y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y"),
        *("%d%b%Y:00:00:00", "%Y-%m-%dT02:00:00+02:00", "%m/%d/%Y 12:00 AM"),
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_every_usual_spelling_gives_the_same_numbers(read_table, format, header):
    assert column(read_table(table(spelt(format), header=header))) == since_1970(DAYS)


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("3. März 2024", date(2024, 3, 3)),
        ("1er août 2024", date(2024, 8, 1)),
        ("15 de enero de 2024", date(2024, 1, 15)),
        ("2nd of May 2024", date(2024, 5, 2)),
        ("2024-03", date(2024, 3, 1)),
        ("03.2020", date(2020, 3, 1)),
        ("Mar-24", date(2024, 3, 1)),
        ("Q3 2024", date(2024, 7, 1)),
        ("2024-W02", date(2024, 1, 8)),
        ("2.2.24", date(2024, 2, 2)),
    ],
)
def test_other_languages_and_whole_periods(read_table, cell, day):
    assert column(read_table(table([cell] * 3))) == since_1970([day] * 3)


def test_a_time_is_a_part_of_a_day(read_table):
    cells = ["2 Jan 1970 6 pm", "1970-01-03 06:00", "04/01/1970 12:00:00"]
    assert column(read_table(table(cells), dates="day_first")) == [1.75, 2.25, 3.5]


def test_frames_and_workbooks_hold_dates_too(read_table):
    frame, book = pd.DataFrame({"when": pd.to_datetime(DAYS), "y": range(14)}), io.BytesIO()
    frame.to_excel(book, index=False)
    assert column(read_table(frame)) == column(read_table(book.getvalue())) == since_1970(DAYS)


@pytest.mark.parametrize("cells", [["10-19", "20-29", "5-9"], ["May", "June", "July"]])
def test_ranges_and_bare_months_stay_labels(read_table, cells):
    assert set(read_table(table(cells * 2)).network.I) == {f"when={cell}" for cell in cells}


def test_an_order_that_the_file_does_not_show_is_asked_for(read_table):
    content = table(spelt("%d/%m/%Y", FIRSTS))
    with pytest.raises(neurosim.InputError, match=r"3: .*2023-02-01 or 2023-01-02. Set `dates`"):
        read_table(content)
    assert column(read_table(content, dates="day_first")) == since_1970(FIRSTS)
    assert column(read_table(content, dates="month_first"))[:2] == [19358, 19359]


def test_a_short_year_in_front_is_not_taken_for_the_day(read_table):
    content = table(spelt("%y/%m/%d"))
    with pytest.raises(neurosim.InputError, match="day_first or year_first"):
        read_table(content)
    assert column(read_table(content, dates="year_first")) == since_1970(DAYS)


@pytest.mark.parametrize("typo", ["31/02/24", "12/31/23", "soon"])
def test_a_cell_unlike_the_rest_is_refused_at_its_line(read_table, typo):
    with pytest.raises(neurosim.InputError, match=f"16: .*'{typo}' is not one like the rest"):
        read_table(table([*spelt("%d/%m/%y"), typo]))


@pytest.mark.parametrize(("format", "meant"), [("%d/%m/%Y", "02-01"), ("%m/%d/%Y", "01-02")])
def test_a_model_remembers_the_order(read_table, tmp_path, format, meant):
    read_table(table(spelt(format))).save(tmp_path / "m.json")
    model = neurosim.load(tmp_path / "m.json")
    answers = [model.predict({"when": day}).rows for day in ("01/02/2024", f"2024-{meant}")]
    assert answers[0] == answers[1] != model.predict({"when": "2024-06-06"}).rows


def test_the_order_is_asked_again_for_dates_that_are_spelt_another_way(read_table):
    sim = read_table(table(spelt("%d.%m.%Y")))
    assert sim.predict({"when": "01.02.2024"}).rows == sim.predict({"when": "2024-02-01"}).rows
    with pytest.raises(neurosim.InputError, match="Set `dates`"):
        sim.predict({"when": "01/02/2024"})


@pytest.mark.parametrize("line", ["2024-01-05 18:00", "Jan 5, 2024 6 pm", "5 Jan 2024 18:00"])
def test_a_lone_date_is_not_cut_at_its_spaces(read_table, write, line):
    sim = read_table(table(DAYS))
    assert sim.predict(write(line, "new.txt")).rows == sim.predict([["2024-01-05T18:00"]]).rows


@pytest.mark.slow
def test_the_commands_take_the_order(command, write):
    write(table(spelt("%m/%d/%Y", FIRSTS)), "a.csv")
    options = "--dates", "month_first", "--hidden", 0, "--epochs", 1, "--save", "m.json"
    assert command("train", "a.csv", *options).returncode == 0
    remembered, told = (
        command("predict", "m.json", "a.csv", *more) for more in ((), ("--dates", "day_first"))
    )
    assert remembered.returncode == told.returncode == 0
    assert remembered.stdout != told.stdout


def test_a_last_column_of_dates_is_an_input_unless_it_is_asked_for(read_table):
    content = "sales,when\n" + "".join(f"{n}.5,{day}\n" for n, day in enumerate(DAYS))
    assert read_table(content).network.U == ("when", "sales")
    sim = read_table(content, target="when")
    assert sim.show("predictions")["target"] == list(map(str, DAYS))
