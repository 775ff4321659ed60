"""The rules of Weka's ArffLoader, and of libfann's fann_read_train_from_fd."""

import pytest

import neurosim

HEAD = "@relation r\n@attribute a numeric\n@attribute b real\n@attribute c {x,y}\n@data\n"
ROWS = "1,0,x\n3,4,y\n"


@pytest.mark.parametrize(
    "content",
    [
        HEAD + "1,0,x,\n3,4,y,\n",
        HEAD + "1\t0\tx\n3 4 y",
        HEAD + "1 , 0,,'x' % first\n\n\"3\",4.0d,y\n",
        HEAD + "1,0,x,{2}\n3,4,y {2}\n",
        HEAD + "{0 1}\n{0 3, 1 4, 2 y}, {1}\n",
        HEAD.replace("{x,y}", "{x y}") + ROWS,
        HEAD.replace("{x,y}", "{ 'x', y, }") + ROWS,
        HEAD.replace("real", "integer [0, 9]") + ROWS,
    ],
)
def test_arff_is_cut_into_words_as_weka_cuts_it(read_table, content):
    train = read_table(content).data.train
    assert (train.x.tolist(), train.d.tolist()) == ([[1, 0], [3, 4]], [[0], [1]])


def test_quotes_keep_what_would_be_signs(read_table):
    head = HEAD.replace(" a ", r" 'it\'s 5%' ").replace("{x,y}", r"{'?','{a,\\b}'}")
    sim = read_table(head + "1,2,'?'\n3,4,'{a,\\\\b}'\n5,6,?\n")
    assert sim.network.U == ("it's 5%", "b", r"c={a,\b}")
    assert sim.data.train.d.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("format", "cells"),
    [
        ("", ["1970-01-02T00:00:00", "1970-02-01T12:00:00"]),
        ("MM/dd/yyyy-HH", ["01/02/1970-00", "02/01/1970-12"]),
        ("\"d MMM yy 'at' HH:mm\"", ["'2 Jan 70 at 00:00'", "'1 Feb 70 at 12:00'"]),
    ],
)
def test_a_date_is_read_in_its_declared_format(read_table, format, cells):
    content = HEAD.replace("numeric", f"date {format}") + "{},1,x\n{},2,y\n".format(*cells)
    assert read_table(content).data.train.x[:, 0].tolist() == [1, 31.5]


def test_unequal_weights_are_named_as_the_cause(read_table):
    with pytest.raises(neurosim.InputError, match="7: the rows have different weights"):
        read_table(HEAD + "1,0,x,{5}\n3,4,y\n")


@pytest.mark.parametrize(
    "content",
    [
        "3 2 1\n0.5 2 1\n3 4 0\n5 6 1\n",
        "3 2 1 0.5 2 1 3 4 0 5 6 1",
        "3\n2\n1\n0.5\n2\n1\n3\n4\n0\n5\n6\n1\n",
        "3 2 1\n\n0.5\t2\n1 3\n4 0 5 6\n1\n",
        "3 2 1\n0.5 2\n1\n3 4\n0\n5 6\n1\n# the end\n",
        "3 2 1\n0,5 2\n1\n3 4\n0\n5 6\n1\n",
        "3 2 1\n0.5 2\n1\n3 4\n0\n5 6\n1\n7 8\n0\n",
    ],
)
def test_fann_data_is_one_stream_of_numbers(read_table, content):
    train = read_table(content).data.train
    assert (train.x.tolist(), train.d.tolist()) == ([[0.5, 2], [3, 4], [5, 6]], [[1], [0], [1]])


def test_a_table_that_only_starts_like_fann_data_keeps_its_first_row(read_table):
    assert len(read_table("30 64 1\n30 62 2\n31 65 1\n").data.train) == 3
    content = "9 2 1\n5 3 0\n6 1 1\n"
    with pytest.raises(neurosim.InputError, match="plain table, set `header` to false"):
        read_table(content)
    assert len(read_table(content, header=False).data.train) == 3
