"""One line on the conventions in force, since books differ on each of them."""

from neurosim.errors import listed
from neurosim.explain.quantity import SYMBOLS
from neurosim.explain.values import State
from neurosim.reports.blocks import Text

_LOSSES = {
    "half_squared": "{E} = ½Σ({d} − {y})²",
    "squared": "{E} = Σ({d} − {y})²",
    "mean_squared": "{E} = mean ({d} − {y})²",
    "cross_entropy": "{E} = cross-entropy",
}
_RULES = {
    "perceptron": "perceptron rule Δ{W} = {eta}·({d} − {y})·{x}",
    "rosenblatt": "Rosenblatt's rule Δ{W} = {eta}·{d}·{x} where {d}·{s} ≤ {margin:g}",
    "hebb": "Hebb's rule Δ{W} = {eta}·{d}·{x}",
}
_BIASES = {
    "learn": "biases learn",
    "fixed": "biases fixed",
    "none": "no biases",
    "shared": "one bias a layer",
}


def conventions(state: State, with_rate: bool = True) -> Text:
    settings, notation = state.trainer.settings, state.notation
    symbols = {symbol: notation.symbol(symbol) for symbol in SYMBOLS}
    activations = dict.fromkeys(
        str(f)
        if f.slope
        else f"1 if {symbols['s']} {'≥' if f.function(0, f.low) == 1 else '>'} 0 else {f.low:g}"
        for f in (unit.activation for unit in state.scheduler.learners)
    )
    sign = "−" if notation.delta_sign > 0 else "+"
    rule = _RULES.get(settings.rule or "") or (
        _LOSSES[settings.loss or ""] + "; {delta} = " + sign + "∂{E}/∂{s}"
    )
    rows = "all rows" if settings.batch == "all" else f"{settings.batch} rows"
    parts = [
        listed(activations, 4),
        rule.format(**symbols, margin=settings.margin),
        *[f"{symbols['eta']} = {settings.rate:g}"] * with_rate,
        "online" if settings.batch == 1 else f"{settings.reduce} over {rows}",
        _BIASES[settings.biases],
    ]
    if state.network.context and settings.rule == "backprop":
        parts.append("context units count as given, so no gradient goes back to earlier rows")
    if settings.optimizer != "sgd":
        parts.append(settings.optimizer.capitalize())
    if settings.shuffle:
        parts.append("shuffled")
    for key in ("momentum", "l2", "sparsity"):
        if value := getattr(settings, key):
            parts.append(f"{key} {value:g}")
    if isinstance(settings.round, int):
        parts.append(f"rounding to {settings.round} decimals")
    elif settings.round:
        places = (f"{symbols.get(name, name)} to {n}" for name, n in settings.round.items())
        parts.append(f"rounding {', '.join(places)} decimals")
    return Text(f"Conventions: {'; '.join(parts)}.", "conventions")
