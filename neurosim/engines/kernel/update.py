"""The update, over all the weights."""

from neurosim.engines.kernel.backward import moved
from neurosim.engines.kernel.parts import Setup, networks, part
from neurosim.engines.lanes import each, spread, sum_across, where
from neurosim.engines.memory import Memory
from neurosim.engines.vectorise import begin_update, change_of, lanewise
from neurosim.maths import primitives
from neurosim.model import perceptrons, refinements

mean, with_decay = lanewise(refinements.mean), lanewise(refinements.with_decay)
clipped, sqrt = lanewise(refinements.clipped), lanewise(primitives.sqrt)
moved_exactly = lanewise(perceptrons.moved_exactly)


@part
def add_up_shares(m: Memory, how: Setup) -> None:
    """Every use of a tied parameter gets the whole gradient, and so they all move alike."""
    at, lanes, gathered = 0, networks(m), each(m.gathered)
    while at < how.ties:
        members = range(at + 1, at + 1 + m.ties[at])
        for lane in range(lanes):
            total = 0.0
            for n in members:
                total += gathered[m.ties[n] * lanes + lane]
            for n in members:
                gathered[m.ties[n] * lanes + lane] = total
        at += 1 + m.ties[at]


@part
def update(m: Memory, how: Setup, rows: int, t: int) -> None:
    add_up_shares(m, how)
    l2, clip, optimizer, weights = how.l2, how.clip, how.optimizer, how.weights
    averaged, on_paper = how.mean and rows > 1, how.on_paper
    norm = zero = spread(m.y, 0.0)
    begin_update(m.records, optimizer, m.numbers, t, zero)
    if clip:
        for w in range(weights):
            g = mean(m.gathered[w], rows) if averaged else m.gathered[w]
            norm += where(m.counted[w], g * g, zero)
        norm = sqrt(sum_across(norm))
        m.faults[0] += norm * zero
    for w in range(weights):
        W, g, learns = m.W[w], m.gathered[w], m.learns[w]
        m.gathered[w] = zero
        if averaged:
            g = mean(g, rows)
        if clip:
            g = clipped(g, norm, clip)
        if l2:
            g = where(m.decays[w], with_decay(g, l2, W), g)
        change = change_of(m.records, optimizer, m.numbers, m.carried, w, weights, learns, g, W)
        m.W[w] = where(learns, moved_exactly(W, change) if on_paper else moved(W, change), W)
