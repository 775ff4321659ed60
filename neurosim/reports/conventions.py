"""One line on the conventions in force, since books differ on each of them."""

from neurosim.errors import listed
from neurosim.explain.quantity import SYMBOLS
from neurosim.explain.values import State
from neurosim.model.activations import Activation
from neurosim.model.optimizers import OPTIMIZERS
from neurosim.model.unit import Unit
from neurosim.reports.blocks import Text

_BIASES = {
    "learn": "biases learn",
    "fixed": "biases fixed",
    "none": "no biases",
    "shared": "one bias a layer",
}


def kind_of(unit: Unit) -> str:
    """Its activation, and any gate before that."""
    exponent = unit.activation.constants.get("exponent")
    f = str(unit.activation) if exponent is None else f"{unit.activation.name} {exponent:g}"
    if unit.gate is None:
        return f
    if f == "linear":
        return f"{unit.gate} gate"
    return f"{f} of {unit.gate} gate" if unit.incoming[1:] else f


def _step(f: Activation, s: str) -> str:
    if (band := f.constants.get("band", -1)) >= 0:
        return f"1 if {s} > {band:g}, {f.low:g} if {s} < {-band:g}, else 0"
    return f"1 if {s} {'≥' if f.output(0) == 1 else '>'} 0 else {f.low:g}"


def conventions(state: State, with_rate: bool = True) -> Text:
    settings, notation, scheduler = state.trainer.settings, state.notation, state.scheduler
    symbols = {symbol: notation.symbol(symbol) for symbol in SYMBOLS}
    kinds = dict.fromkeys(
        kind_of(unit) if unit.activation.slope else _step(unit.activation, symbols["s"])
        for unit in scheduler.computing
    )
    sign, loss = "−" if notation.delta_sign > 0 else "+", settings.loss_record
    rule = settings.rule_record.formula or (
        (loss.formula or "{E} = " + loss.name) + "; {delta} = " + sign + "∂{E}/∂{s}"
    )
    rows = "all rows" if settings.batch == "all" else f"{settings.batch} rows"
    parts = [listed(kinds, 4), rule.format(**symbols, margin=settings.margin)]
    if scheduler.learners.all:
        parts += [f"{symbols['eta']} = {settings.rate:g}"] * with_rate
        parts.append("online" if settings.batch == 1 else f"{settings.reduce} over {rows}")
    if scheduler.learners.biases and not settings.only:
        parts.append(_BIASES[settings.biases])
    for words, names in [("only {} learning", settings.only), ("{} frozen", settings.frozen)]:
        if names:
            read = notation.built_in().read
            shown = (n if n in state.network else notation.name(read(n)) for n in names)
            parts.append(words.format(listed(shown, 6)))
    if state.network.context and settings.follows_gradient:
        parts.append("context units count as given, so no gradient goes back to earlier rows")
    if settings.optimizer != "sgd":
        optimizer = OPTIMIZERS.choose(settings.optimizer)
        title = optimizer.title or optimizer.name.capitalize()
        parts.append(title + str(optimizer).removeprefix(optimizer.name))
    if settings.shuffle:
        parts.append("shuffled")
    for key in ("momentum", "l2", "sparsity", "dropout", "clip"):
        if value := getattr(settings, key):
            parts.append(f"{key} {value:g}")
    if isinstance(settings.round, int):
        parts.append(f"rounding to {settings.round} decimals")
    elif settings.round:
        places = (f"{symbols.get(name, name)} to {n}" for name, n in settings.round.items())
        parts.append(f"rounding {', '.join(places)} decimals")
    return Text(f"Conventions: {'; '.join(parts)}.", "conventions")
