"""A model reads new rows as it read the ones that it learnt from, or asks."""

import json

import pytest
from samples import FIXTURES

import neurosim

COMMAS = "size;price\n1,25;10,5\n2,5;20,5\n3,75;30,5\n"
THOUSANDS = "grams;kind\n950;small\n980;small\n1.250;big\n2.400;big\n"


@pytest.fixture
def saved(read_table, tmp_path):
    def saved(content, **keys):
        read_table(content, **keys).save(tmp_path / "m.json")
        return neurosim.load(tmp_path / "m.json")

    return saved


@pytest.mark.parametrize("separator", ";\t ,")
def test_a_point_that_may_part_thousands_is_asked_about(read_table, separator):
    content = THOUSANDS.replace(";", separator)
    with pytest.raises(neurosim.InputError, match=r"4: .*could be 1.25 or 1250. Set `decimal`"):
        read_table(content)
    assert read_table(content, decimal="comma").data.train.x[2:, 0].tolist() == [1250, 2400]
    assert read_table(content, decimal="point").data.train.x[2:, 0].tolist() == [1.25, 2.4]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("a,k\n1.255,x\n950,y\n", 1.255),
        ("a;k\n1.250;x\n0.125;y\n", 1.25),
        ("a\tk\n1.250\tx\n2.400\ty\n", 1.25),
        ("a;b;k\n1.250;0.5;x\n950;1.5;y\n", 1.25),
        ("a;b;k\n1.250;0,5;x\n950;1,5;y\n", 1250),
        ('a,b,k\n1.250,"0,5",x\n950,"1,5",y\n', 1250),
    ],
)
def test_a_point_is_not_asked_about_where_the_file_settles_it(read_table, content, first):
    assert read_table(content).data.train.x[0, 0] == first


@pytest.mark.parametrize(
    ("learnt", "keys", "new", "value"),
    [
        (COMMAS, {}, "size\n2,125\n", 2.125),
        (COMMAS, {}, "2,125\n", 2.125),
        (COMMAS, {}, "size\n2.5\n", 2.5),
        (COMMAS, {}, "size\n２．５\n", 2.5),
        ("size,k\n1.5,a\n2.5,b\n", {}, "size;k\n2.125;a\n", 2.125),
        (THOUSANDS, {"decimal": "comma"}, "grams\n1.300\n", 1300),
        (THOUSANDS, {"decimal": "point"}, "grams;kind\n1.300;big\n", 1.3),
        ('pay,k\n"1,200.50",a\n"3,100.25",b\n', {}, 'pay\n"2,125"\n', 2125),
    ],
)
def test_a_model_remembers_how_numbers_were_spelt(saved, write, learnt, keys, new, value):
    model = saved(learnt, **keys | {"encode": "standard"})
    assert model.predict(write(new, "new.csv")).rows == model.predict([[value]]).rows


def test_memory_does_not_make_a_number_a_thousand_times_too_large(saved, write):
    model, new = saved(COMMAS), write("size\n2.125\n", "new.csv")
    with pytest.raises(neurosim.InputError, match=r"could be 2\.125 or 2125"):
        model.predict(new)
    assert model.predict(new, decimal="point").rows == model.predict([[2.125]]).rows


def test_columns_that_fit_two_ways_are_asked_about(saved, write):
    model = saved("1,2,50,0\n2,3,60,0\n3,8,55,1\n4,9,65,1\n", ignore="col1")
    with pytest.raises(neurosim.InputError, match="col1, col2, col3 or else col2, col3, col4"):
        model.predict(write("2,50,0\n3,60,1\n", "new.csv"))
    expected = model.predict([[2, 50]]).rows
    for content in ("col2,col3,col4\n2,50,0\n", "7,2,50\n", "7,2,50,1\n", "7,2,50,-1\n"):
        assert model.predict(write(content, "new.csv")).rows == expected


def test_an_input_in_the_targets_place_is_remarked_on(saved, write):
    model = saved("a,b,k\n2,50,0\n3,60,1\n")
    with pytest.warns(neurosim.NeurosimWarning, match="k is unlike what was learnt"):
        model.predict(write("1,2,50\n2,3,60\n", "new.csv"))


@pytest.mark.parametrize(
    ("content", "version"),
    [("a,y\n1.5,2.5\n2,3\n", 1), (COMMAS, 2), ("a,y\n2024-01-05,2.5\n2024-02-05,3\n", 2)],
)
def test_a_model_is_version_2_only_if_it_needs_to_be(saved, tmp_path, content, version):
    saved(content)
    text = (tmp_path / "m.json").read_text("utf-8")
    assert json.loads(text)["version"] == version
    assert any(f'"{key}"' in text for key in ("date", "order", "decimal")) == (version == 2)


def test_a_model_that_0_1_0_trained_answers_as_it_did_there(write, tmp_path):
    """Its dates were labels, and stay so."""
    path = FIXTURES / "model-v1-trained.json"
    model = neurosim.load(path)
    new = write("1;2024-01-05;1,5 kg;10%;red\n4;2024-02-05;0,5 kg;5%;blue\n", "new.csv")
    expected = [3.0058823596819133, 2.004167587780601]
    assert model.predict(new)["prediction"] == pytest.approx(expected, abs=1e-12)
    model.save(tmp_path / "again.json")
    old, again = (json.loads(each.read_bytes()) for each in (path, tmp_path / "again.json"))
    assert old["learning"].items() <= again.pop("learning").items()
    assert again.items() <= old.items()


def test_a_version_2_model_opens():
    """1 February 1970 is day 31, so y = 100·(31 − 1)/10 + 2·2.125 + 0.5."""
    model = neurosim.load(FIXTURES / "model-v2.json")
    assert model.predict({"day": "01/02/1970", "size": "2,125"})["prediction"] == [304.75]
