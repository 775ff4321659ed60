"""The numbers that the working names on its way to y, δ or a change, such as f[h] or Adam's m."""

from neurosim.errors import InputError
from neurosim.explain.quantity import Quantity
from neurosim.explain.tracing import GATHERED, Traced, Tracer
from neurosim.model.recording import RecordingScheduler, UpdateStart
from neurosim.model.structure import connection_at
from neurosim.model.unit import Parameter
from neurosim.model.updating import starting_state


def intermediate(scheduler: RecordingScheduler, quantity: Quantity) -> float | None:
    """None until its phase has run. Most are not kept, so they are found by a replay."""
    if quantity.phase == "update":
        if (update := scheduler.last_update) is None:
            return None
        if not isinstance(scheduler, Tracer):
            scheduler = Tracer(scheduler.network, update.settings)
            scheduler.replay_update(update)
        assert scheduler.last_update is not None
        value = _of_update(scheduler, scheduler.last_update, quantity)
    else:
        unit, last = scheduler.network[quantity.units[0]], scheduler.last
        if last is None or (unit.y if quantity.phase == "forward" else unit.delta) is None:
            return None
        if quantity.phase == "forward":
            value = getattr(unit, quantity.symbol)
        else:
            if not isinstance(scheduler, Tracer):
                scheduler = Tracer(scheduler.network, last.settings)
                scheduler.replay_pass(last, backward=True)
            value = _behind(scheduler.network[unit.name].delta, (quantity.symbol,))
    if value is None:
        what = "last change" if quantity.form == "last" else quantity.symbol
        where = f" for {','.join(quantity.units)}" if quantity.units else ""
        raise InputError(f"the working here has no {what}{where}. `explain` shows what it has.")
    return value


def _of_update(tracer: Tracer, update: UpdateStart, quantity: Quantity) -> float | None:
    if quantity.symbol == "norm":
        return tracer.updater.norm
    connection, optimizer = connection_at(tracer.network, quantity.units), tracer.updater.optimizer
    parameter = connection.parameter
    if parameter in tracer.learners.resting:
        return None
    if quantity.form == "last":
        if not update.changes:
            return None
        return 0.0 if (change := update.changes[connection.index]) is None else change
    if quantity.symbol in optimizer.state:
        memory = update.memories[connection.index] if quantity.form else parameter.memory
        memory = memory or starting_state(tracer.settings, optimizer)
        return memory[list(optimizer.state).index(quantity.symbol)]
    if quantity.symbol == "g":
        g = _behind(parameter.change, (*GATHERED, "batch"), parameter)
        return parameter.gathered if g is None else g
    return None if quantity.form else _behind(parameter.change, (quantity.symbol,), parameter)


def _behind(node: object, names: tuple[str, ...], owner: Parameter | None = None) -> Traced | None:
    """The nearest number of such a name: among its operands or, within one `owner`, theirs."""
    level = [node]
    while level:
        operands = [each for one in level for each in getattr(one, "operands", ())]
        traced = [each for each in operands if isinstance(each, Traced)]
        for each in traced:
            if each.name in names:
                return each
        # Earlier updates lie behind the weight and its last change.
        earlier = "W", "b", "change"
        level = [
            each for each in traced if owner and each.owner is owner and each.name not in earlier
        ]
    return None
