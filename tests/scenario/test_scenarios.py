import textwrap

import pytest

import neurosim
from neurosim.scenario import lessons

pytestmark = pytest.mark.usefixtures("each_engine")

NETWORK = """\
network:
  inputs: [i1, i2]
  hidden:
    h1: {bias: 0.5, pre: {i1: 0.1, i2: 0.2}}
  outputs:
    o1: {pre: {h1: 0.3}}
data:
  rows:
    - {x: [1, 0], d: [1]}
"""


def changed(old, new):
    assert old in NETWORK
    return NETWORK.replace(old, new)


def steps(*lines):
    return NETWORK + "steps:\n  - say: first\n" + "".join(f"  - {line}\n" for line in lines)


BOMB = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9)
)
MISTAKES = [
    (changed("i2: 0.2", "o1: 0.2"), 4, "h1 → o1 → h1"),
    (changed("i2: 0.2", "h1: 0.2"), 4, "h1 → h1"),
    (changed("{h1: 0.3}", "{h11: 0.3}"), 6, "unknown unit 'h11'. Did you mean 'h1'"),
    (changed("bias", "bais"), 4, "unknown key 'bais'. Did you mean 'bias'"),
    (changed("network", "netwrok"), 1, "Did you mean 'network'"),
    (changed("i2: 0.2", "i1: 0.2"), 4, "duplicate key 'i1'"),
    (changed("o1:", "h1:"), 6, "two units named 'h1'"),
    (changed("[1, 0]", "[1, 0, 1]"), 9, "x has 3 numbers, but the network has 2 inputs"),
    (changed("d: [1]", "y: [1]"), 9, "unknown key 'y'"),
    (changed("[1, 0]", "[1, nan]"), 9, "finite number"),
    (changed("0.1", ".nan"), 4, "must be a number"),
    (changed("0.5", "0,5"), 4, "{bias: 0.5,"),
    (changed("0.5,", "0.5, threshold: 1,"), 4, "not both"),
    (changed("0.5,", "0.5, activation: step,"), 1, "cannot backpropagate through the step of h1"),
    (changed("0.5,", "0.5, activation: tahn,"), 4, "Did you mean 'tanh'"),
    (changed("0.5,", "0.5, activation: softmax,"), 4, "softmax spans all the outputs"),
    (changed("[i1, i2]", "[i1, i2"), 2, "not closed"),
    (changed("  hidden", "\thidden"), 3, "Replace the tab"),
    (changed("0.3}", "0.3}, activation: tanh") + "learning: {loss: cross_entropy}", 10, "probab"),
    (changed("d: [1]", "d: [-1]") + "learning: {loss: cross_entropy}", 9, "between 0 and 1"),
    (NETWORK + "learning:\n  rate: 0,5", 11, "Write it with a point: 0.5"),
    (NETWORK + "learning:\n  rate: -1", 11, "cannot be negative"),
    (NETWORK + "learning:\n  rate: 1\n  momentun: 1", 12, "Did you mean 'momentum'"),
    (NETWORK + "learning:\n  biases: fix", 11, "Did you mean 'fixed'"),
    (NETWORK + "learning:\n  batch: half", 11, "a whole number or 'all'"),
    (NETWORK + "learning: {rule: hebb}\nsteps: [backward]", 11, "cannot train units"),
    (NETWORK + "labels:\n  w1: W[h1,i1]", 11, "did you mean [i1,h1]"),
    (NETWORK + "labels: {w1: W[i1,h1]}", 10, "labels: {w1: 'W[i1,h1]'}"),
    (NETWORK + "notation: {s: a, y: a}", 10, "cannot mean both"),
    (steps("forwrd"), 12, "Did you mean 'forward'"),
    (steps("forward: 2"), 12, "no row 2"),
    (steps("forward: {x: [1]}"), 12, "x has 1 number"),
    (steps("show: unit"), 12, "Did you mean 'units'"),
    (steps("show: detla[h1]"), 12, "Did you mean 'delta[h1]'"),
    (steps("show: [y[h1], dE/dW[i1,h1]]"), 12, "- show: ['y[h1]', 'dE/dW[i1,h1]']"),
    (steps("expect: {y[h1]: 0.5, E: 1}"), 12, "- expect: {'y[h1]': 0.5, E: 1}"),
    (steps("expect:\n      epoch: 1\n      d[h1]: 1"), 14, "only an output"),
    (steps("expect:\n    E: 1"), 13, "Indent it further"),
    (steps("say: unit #1 fires"), 12, "- say: 'unit #1 fires'"),
    (steps("say: note: it's on"), 12, "- say: 'note: it''s on'"),
    (steps("train: {epoch: 5}"), 12, "Did you mean 'epochs'"),
    (steps("train: {epochs: 5, record: Q}"), 12, "unknown quantity 'Q'"),
    (steps("set: {E: 1}"), 12, "Only weights"),
    (steps("repeat: {times: 2, steps: [forward, bakward]}"), 12, "Did you mean 'backward'"),
    (steps("repeat: {times: 9999999999, steps: [forward]}"), 12, "over 1,000,000 steps"),
    (steps("forward", "update"), 13, "Put `backward` before it"),
    (steps("forward", "show: delta[h1]"), 13, "Put `backward` before it"),
    (steps("show: validation.E"), 12, "no rows are held out"),
    (steps("forward 1"), 12, "Write `- forward: 1`"),
    (steps("train: {updates: 2, record: E, W[h1,o1]}"), 12, "record: 'E, W[h1,o1]'}"),
    (steps("show: y_h1"), 12, "Did you mean 'y[h1]'"),
    (steps("save: ../model.json"), 12, "outside the output folder"),
    (NETWORK + "learning: {lr: 1}", 10, "Did you mean 'rate'"),
    (NETWORK + "outputs: {}", 10, "belongs inside `network`"),
    (changed("i1: 0.1", "i1: "), 4, "must be a number, not empty"),
    ("network: {layers: [2, 1], activation: step}", 1, "Write output_activation"),
    ("network: {layers: [2000, 2000, 1]}", 1, "4,002,000 connections"),
    ("network:\n  layers: [2, 1]\n  weights:\n  - [[1], [2]]", 4, "need 1 row"),
    ("network: " + "[" * 100_000, 1, "nested more than"),
    (BOMB, 6, "aliases repeat"),
    ("network: &a [*a]", 1, "no complete &a"),
    ("network: !!python/object/apply:os.getcwd []", 1, "data only"),
    ("", 1, "needs at least `network:`"),
    ("title: a\nsay: caf\xe9 au lait".encode("cp1252"), 2, "Save the file as UTF-8"),
]


@pytest.mark.parametrize(("text", "line", "words"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_bad_input_is_refused_at_its_line_before_any_step_runs(write, text, line, words):
    path = write(text)
    with pytest.raises(neurosim.NeurosimError) as refusal:
        neurosim.load(path)
    assert str(refusal.value).startswith(f"{path}:{line}: ")
    assert words in str(refusal.value)


def test_an_oversized_file_is_refused(write):
    with pytest.raises(neurosim.InputError, match="limit of 10 MB"):
        neurosim.load(write(b"#" * 10_000_001))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_what_people_type_simply_works(write, encoding, ending):
    text = textwrap.dedent("""\
        network:
          inputs: [no, 1, 010, null]
          outputs:
            ŷ: {activation: Linear, threshold: −2, pre: {no: 1e-3, 1: -.5, 010:+2., null: 0}}
        steps:
          - forward: {x: [1000, –4, 1E1, 7]}
          - show:units
        """)
    sim = neurosim.run(write(text.replace("\n", ending).encode(encoding)))
    assert sim.network.I == ("no", "1", "010", "null")
    assert (sim["y[ŷ]"], sim["theta[ŷ]"]) == (1 + 2 + 20 + 2, -2)


def test_anchors_merges_and_any_order_of_units(write):
    sim = neurosim.run(
        write("""
        network:
          inputs: [i]
          hidden:
            late: &unit {activation: linear, bias: 1, pre: {early: 3}}
            early: {<<: *unit, pre: {i: 2}}
          outputs: {o: {<<: *unit, pre: {late: 5}}}
        data: {rows: [{x: 1}]}
        """)
    )
    assert sim["y[o]"] == ((2 + 1) * 3 + 1) * 5 + 1


def test_a_courses_notation_is_shown_and_read_and_hides_the_built_in_one(write):
    text = NETWORK + "notation: {s: z, y: a, E: C, delta_sign: gradient}\nlabels: {w: 'W[i1,h1]'}"
    ours, theirs = neurosim.run(write(NETWORK)), neurosim.run(write(text))
    assert theirs["z[h1]"] == ours["s[h1]"] == 0.6
    assert theirs["weighted_sum[h1]"] == 0.1
    assert theirs["δ[h1]"] == -ours["δ[h1]"] == theirs["dC/dz[h1]"] != 0
    assert theirs["dC/dw"] == ours["dE/dW[i1,h1]"]
    assert theirs.show("units").columns[4:8] == ["weighted_sum", "old b", "z", "a"]
    assert "δ = +∂C/∂z" in theirs.conventions.text


@pytest.mark.parametrize(
    ("expected", "holds"),
    [
        ("0.13", True),
        ("0.12", True),
        ("0.126", False),
        ("0.1", False),
        ("1.25e-1", True),
        ("0", False),
        ("{value: 0, within: 0.2}", True),
        ("{above: 0.1, below: 0.2}", True),
        ("{below: 0.125}", False),
        ("{below: 'b[h1]'}", True),
    ],
)
def test_an_expectation_holds_to_its_written_digits(write, expected, holds):
    path = write(steps("set:\n      b[o1]: 0.125", f"expect:\n      b[o1]: {expected}"))
    if holds:
        assert neurosim.run(path).report[-1]["verdict"] == ["ok"]
    else:
        with pytest.raises(neurosim.ExpectationError, match=r"yaml:14: b\[o1\] is 0.125"):
            neurosim.run(path)


def test_until_stops_at_the_first_epoch_that_is_low_enough(mazur):
    mazur.train(epochs=1000, until=0.1, every=1)
    *earlier, last = mazur.show("history")["epoch.E"]
    assert last <= 0.1 < min(earlier)


def test_every_lesson_is_listed_explains_itself_and_checks_itself():
    listed = [name for chapter in lessons.course().values() for name in chapter]
    assert sorted(listed) == sorted(path.stem for path in lessons.FOLDER.glob("*.yaml"))
    for name in listed:
        text = lessons.lesson(name).read_text(encoding="utf-8")
        assert "- say:" in text
        assert "expect:" in text
        assert "- plot:" in text


@pytest.mark.slow
def test_the_plugin_collects_scenarios_and_leaves_other_yaml_alone(pytester):
    pytester.makefile(
        ".yaml",
        good=steps("expect:\n      b[h1]: 0.5"),
        bad=steps("expect:\n      b[h1]: 0.7"),
        netplan="network:\n  version: 2",
        workflow="steps: [build]",
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, failed=1)
    assert "bad.yaml:12: b[h1] is 0.5, expected 0.7" in result.stdout.str()
