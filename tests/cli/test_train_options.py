"""The options of `neurosim train` that name a record or a learning key."""

import json

import pytest
from click.testing import CliRunner

from neurosim.cli.data_commands import train
from neurosim.errors import InputError
from neurosim.model.activations import ACTIVATIONS
from neurosim.model.optimizers import OPTIMIZERS


@pytest.fixture
def trained(tmp_path):
    """The model that is saved after an epoch with these options."""
    data, model = tmp_path / "rows.csv", tmp_path / "model.json"
    data.write_text(
        "a,b,kind\n" + "".join(f"{n % 5}.5,{n % 3}.5,{'xy'[n % 2]}\n" for n in range(12))
    )

    def saved(*options):
        arguments = [str(data), "--epochs", "1", "--hidden", "4", "--save", str(model), *options]
        result = CliRunner().invoke(train, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(model.read_text())

    return saved


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_every_optimizer_can_be_named(trained, name):
    assert trained("--optimizer", name)["learning"].get("optimizer", "sgd") == name


# A threshold has no slope, softmax spans a group, and scaled inputs lie outside the domain of ln.
@pytest.mark.parametrize("name", sorted(ACTIVATIONS.keys() - {"step", "sign", "softmax", "ln"}))
def test_every_activation_can_be_named(trained, name):
    hidden = [unit for unit in trained("--activation", name)["units"] if unit["set"] == "H"]
    assert [unit["activation"] for unit in hidden] == [name] * 4


@pytest.mark.parametrize(("key", "value"), [("dropout", 0.5), ("clip", 0.001)])
def test_dropout_and_clip_change_what_is_learnt(trained, key, value):
    plain, changed = (trained("--optimizer", "sgd", *more) for more in ([], [f"--{key}={value}"]))
    assert changed["learning"][key] == value
    assert changed["units"] != plain["units"]


def test_a_misspelt_optimizer_gets_its_nearest_name(trained):
    with pytest.raises(InputError, match="Did you mean 'rmsprop'"):
        trained("--optimizer", "rmsporp")
