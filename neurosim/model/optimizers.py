"""From a gradient g to a change of weight. The forms and defaults are PyTorch's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

from neurosim.errors import InputError
from neurosim.maths.primitives import Equation, sgn, sqrt
from neurosim.maths.syntax import symbols
from neurosim.model.equations import descent
from neurosim.model.records import FRACTION, NOT_NEGATIVE, Option, RecordWithOptions, Registry

Steps = Sequence[tuple[str, Equation]]
SETTINGS = "eta", "momentum"
_STAGES = "gradient", "gathered", "mean", "batch", "norm", "clipped", "decayed"


@dataclass(frozen=True, eq=False)
class Optimizer(RecordWithOptions):
    """How a parameter's change follows from its gradient."""

    _: KW_ONLY
    steps: Steps
    """Each names its result, and the last is the `change`. An equation may take g, W, eta,
    momentum, the count t of updates, the last `change`, the options, the state and earlier
    results."""
    state: Mapping[str, float | str] = field(default_factory=dict)
    """What each weight carries between updates, with its start: a number, "eta" or an option."""
    title: str = ""
    with_momentum: "Optimizer | None" = None
    """What it becomes when `momentum` is not 0."""

    def equations(self) -> Iterator[tuple[Equation, tuple[str, ...]]]:
        known = ("g", "W", *SETTINGS, "t", "change", *self.options, *self.state)
        for name, equation in self.steps:
            yield equation, known
            known = (*known, name)

    def check(self) -> None:
        results = [name for name, _ in self.steps]
        if results[-1:] != ["change"] or len(set(results)) < len(results):
            raise InputError("each step needs a name of its own, and the last is 'change'.")
        if taken := {*results, *self.options} & {"g", "W", "b", "t", *SETTINGS, *_STAGES}:
            raise InputError(f"{min(taken)} has a meaning already. Choose another name.")
        for name, start in self.state.items():
            if name not in results[:-1]:
                raise InputError(f"no step gives the state {name} its next value. Add one.")
            if isinstance(start, str) and start not in (*SETTINGS, *self.options):
                raise InputError(f"{name} must start at a number, at 'eta' or at an option.")
        super().check()

    @cached_property
    def reads(self) -> frozenset[str]:
        starts = (start for start in self.state.values() if isinstance(start, str))
        return frozenset([*starts, *(name for _, step in self.steps for name in symbols(step))])

    @cached_property
    def stages(self) -> tuple[Steps, Steps]:
        """The steps that are the same for every weight, and then the rest."""
        varying, common, own = {"g", "W", "change", *self.state}, [], []
        for name, equation in self.steps:
            if name in varying or varying.intersection(symbols(equation)):
                varying.add(name)
                own.append((name, equation))
            else:
                common.append((name, equation))
        return common, own

    @property
    def remembers(self) -> bool:
        return bool(self.state) or "change" in self.reads


def descent_with_momentum(eta: float, g: float, momentum: float, change: float) -> float:
    """ΔW(t) = −η·g + momentum·ΔW(t−1)"""
    return -eta * g + momentum * change


def velocity(momentum: float, v: float, g: float) -> float:
    return momentum * v + g


def nesterov(eta: float, g: float, momentum: float, v: float) -> float:
    """The look-ahead, as Sutskever and others rewrote it to need only this gradient."""
    return -eta * (g + momentum * v)


def sum_of_squares(v: float, g: float) -> float:
    return v + g**2


def mean_square(decay: float, v: float, g: float) -> float:
    return decay * v + (1 - decay) * g**2


def scaled_descent(eta: float, g: float, v: float, epsilon: float, epsilon_in_root: float) -> float:
    return -eta * g / (sqrt(v + epsilon) if epsilon_in_root > 0 else sqrt(v) + epsilon)


def adam_mean(beta1: float, m: float, g: float) -> float:
    return beta1 * m + (1 - beta1) * g


def adam_square(beta2: float, v: float, g: float) -> float:
    return beta2 * v + (1 - beta2) * g**2


def first_correction(beta1: float, t: int) -> float:
    """It makes up for m having started at 0, as the second does for v (Kingma and Ba, 2015)."""
    return 1 / (1 - beta1**t)


def second_correction(beta2: float, t: int) -> float:
    return 1 / (1 - beta2**t)


def adam(eta: float, m: float, c1: float, v: float, c2: float, epsilon: float) -> float:
    """ΔW = −η·m̂/(√v̂ + ε), with m̂ = c₁·m and v̂ = c₂·v"""
    return -eta * (c1 * m) / (sqrt(c2 * v) + epsilon)


def adamw(
    eta: float,
    m: float,
    c1: float,
    v: float,
    c2: float,
    epsilon: float,
    weight_decay: float,
    W: float,
) -> float:
    """The decay stays out of m and v (Loshchilov and Hutter, 2019)."""
    return adam(eta, m, c1, v, c2, epsilon) - eta * weight_decay * W


def rprop_size(size: float, g: float, kept: float) -> float:
    """The step grows while g keeps its sign, and shrinks when g turns (Riedmiller and Braun)."""
    return (
        min(1.2 * size, 50.0) if g * kept > 0 else max(0.5 * size, 1e-6) if g * kept < 0 else size
    )


def rprop_kept(g: float, kept: float) -> float:
    """After a turn, g counts as 0 for this update and the next (iRprop⁻, Igel and Hüsken)."""
    return 0.0 if g * kept < 0 else g


def rprop(size: float, kept: float) -> float:
    return -size * sgn(kept)


def _epsilon(default: float) -> dict[str, Option]:
    return {"epsilon": Option(default, NOT_NEGATIVE, shown="ε")}


_IN_ROOT = {"epsilon_in_root": Option(False)}
_ADAM_OPTIONS = {
    "beta1": Option(0.9, FRACTION, shown="β1"),
    "beta2": Option(0.999, FRACTION, shown="β2"),
    **_epsilon(1e-8),
}
_ADAM_STEPS: Steps = [
    *[("c1", first_correction), ("c2", second_correction)],
    *[("m", adam_mean), ("v", adam_square)],
]
OPTIMIZERS = Registry(
    "optimizer",
    "{adam: {beta1: 0.8}}",
    Optimizer(
        "sgd",
        steps=[("change", descent)],
        with_momentum=Optimizer("momentum", steps=[("change", descent_with_momentum)]),
    ),
    Optimizer("nesterov", state={"v": 0}, steps=[("v", velocity), ("change", nesterov)]),
    Optimizer(
        "adagrad",
        title="AdaGrad",
        options=_epsilon(1e-10) | _IN_ROOT,
        state={"v": 0},
        steps=[("v", sum_of_squares), ("change", scaled_descent)],
    ),
    Optimizer(
        "rmsprop",
        title="RMSProp",
        options={"decay": Option(0.99, FRACTION)} | _epsilon(1e-8) | _IN_ROOT,
        state={"v": 0},
        steps=[("v", mean_square), ("change", scaled_descent)],
    ),
    Optimizer(
        "adam",
        options=_ADAM_OPTIONS,
        state={"m": 0, "v": 0},
        steps=[*_ADAM_STEPS, ("change", adam)],
    ),
    Optimizer(
        "adamw",
        title="AdamW",
        options=_ADAM_OPTIONS | {"weight_decay": Option(0.01, NOT_NEGATIVE, shown="λ")},
        state={"m": 0, "v": 0},
        steps=[*_ADAM_STEPS, ("change", adamw)],
    ),
    Optimizer(
        "rprop",
        state={"size": "eta", "kept": 0},
        steps=[("size", rprop_size), ("kept", rprop_kept), ("change", rprop)],
    ),
)
