"""The causes that are no mistake: another book's way of doing the same thing."""

from collections.abc import Iterator
from typing import Any

from neurosim.marking.causes import Way, cause
from neurosim.model.activations import ACTIVATIONS
from neurosim.model.losses import LOSSES
from neurosim.model.perceptrons import RULES
from neurosim.model.recording import RecordingScheduler


def _set(s: RecordingScheduler, **keys: Any) -> Iterator[Way]:
    if any(getattr(s.settings, key) != value for key, value in keys.items()):
        pairs = (
            f"{key}: {value:g}" if isinstance(value, float) else f"{key}: {value}"
            for key, value in keys.items()
        )
        yield Way(settings=keys, line=f"learning: {{{', '.join(pairs)}}}")


@cause
def other_loss(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another definition of the loss."""
    for name in LOSSES.built_in if s.settings.needs_targets and not s.softmax.groups else ():
        if LOSSES[name].needs_targets and not LOSSES[name].direct:
            yield from _set(s, loss=name)


@cause
def other_biases(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another convention on whether biases learn, stay fixed or are shared."""
    for biases in ("learn", "fixed", "shared") if s.settings.has_biases else ():
        yield from _set(s, biases=biases)


@cause
def other_delta_sign(_: RecordingScheduler) -> Iterator[Way]:
    """This gives δ the opposite sign, as many books do."""
    for flips in (("delta",), ("delta", "e")):
        yield Way(flips=flips, line="notation: {delta_sign: OTHER}")


@cause
def other_batch(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another convention on when rows' gradients are applied: one by one, summed or
    averaged."""
    batch = "all" if s.settings.batch == 1 else s.settings.batch
    yield from _set(s, batch=1)
    for reduce in ("mean", "sum"):
        yield from _set(s, batch=batch, reduce=reduce)


@cause
def other_step(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another step function."""
    for side in ("high", "low") if not s.settings.follows_gradient else ():
        for low in (0, -1):
            step = ACTIVATIONS.choose({"step": {"low": low, "at_threshold": side}}).output

            def swap(s: Any, name: str, u: Any, _: Any, operands: Any, f: Any = step) -> Any:
                is_step = name == "y" and u.activation.slope is None
                return is_step and (f.equation, f.pick((operands[0], *f.constants)))

            yield Way(swap, line=f"activation: {{step: {{low: {low}, at_threshold: {side}}}}}")


@cause
def other_momentum(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another form of momentum: none, or with the new step scaled by 1 − momentum."""
    if (momentum := s.settings.momentum) and s.settings.optimizer == "sgd":
        yield from _set(s, momentum=0.0)
        yield from _set(s, rate=s.settings.rate * (1 - momentum))


@cause
def other_perceptron_rule(s: RecordingScheduler) -> Iterator[Way]:
    """This follows another form of the perceptron rule, with the error d − y or the target d."""
    for rule in (
        [n for n, r in RULES.items() if r.signal] if not s.settings.follows_gradient else ()
    ):
        yield from _set(s, rule=rule, **{"margin": 0.0} if s.settings.margin else {})
