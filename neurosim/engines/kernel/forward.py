"""The forward pass, a block at a time."""

from neurosim.engines.kernel.parts import (
    Block,
    Setup,
    Vector,
    part,
    passed,
    sender,
    senders_of_tile,
)
from neurosim.engines.lanes import (
    WIDTH,
    add_product,
    is_unsigned,
    max_across,
    picked,
    spread,
    sum_across,
    where,
)
from neurosim.engines.memory import Memory
from neurosim.engines.vectorise import at_units, gate_z, has_extras, lanewise
from neurosim.maths import primitives
from neurosim.model import activations, losses, refinements
from neurosim.model import equations as eq

activation = at_units(
    lambda known: [(f.y, f.options) for f in known.activations.values()], "s", "L"
)
loss_of = at_units(
    lambda known: [(loss.E, ["steepness"]) for loss in known.losses.values()], *losses.OFFERED, "n"
)
exact, larger, ln = lanewise(primitives.exact), lanewise(max), lanewise(primitives.ln)
error, softmax = lanewise(eq.error), lanewise(activations.softmax)
dropped_out = lanewise(refinements.dropped_out)


@part
def state(m: Memory, block: Block) -> Vector:
    s, w = m.W[block.first], block.first + 1
    if has_extras(m.records) and block.gate >= 0:
        for v in range(w, block.end):
            m.X[v] = m.W[v] * picked(m.y, m.sender, v)
        return gate_z(m.records, block.gate, m.X, w, block.end - w)
    if not block.dense:
        for v in range(w, block.end):
            m.X[v] = X = picked(m.y, m.sender, v)
            s += m.W[v] * X
        return s
    shift = sender(m, w) - w
    if block.end - w >= 8:
        # Four sums at once, so that no addition has to wait for the one before.
        a = b = c = spread(m.y, 0.0)
        while w + 4 <= block.end:
            s += m.W[w] * passed(m, w + shift)
            a += m.W[w + 1] * passed(m, w + shift + 1)
            b += m.W[w + 2] * passed(m, w + shift + 2)
            c += m.W[w + 3] * passed(m, w + shift + 3)
            w += 4
        s = (s + a) + (b + c)
    while w < block.end:
        s += m.W[w] * passed(m, w + shift)
        w += 1
    return s


@part
def guarded(m: Memory, v: int, value: Vector) -> Vector:
    """Note a number that is not finite, which a later unit might hide. Padding becomes 0."""
    zero = spread(m.y, 0.0)
    value = where(m.real[v], value, zero)
    m.faults[0] += value * zero
    return value


@part
def normalise(m: Memory, block: Block, start: int) -> None:
    """Softmax over the group that this block completes, in the row at `start`."""
    zero, largest = spread(m.y, 0.0), spread(m.y, -1e308)
    for n in range(block.group_first, block.group_end):
        v = m.group_vectors[n]
        largest = where(m.real[v], larger(largest, m.s[start + v]), largest)
    largest, total = max_across(largest), zero
    for n in range(block.group_first, block.group_end):
        v = m.group_vectors[n]
        total += where(m.real[v], softmax(m.s[start + v], largest), zero)
    L = largest + ln(sum_across(total))
    for n in range(block.group_first, block.group_end):
        v = m.group_vectors[n]
        m.y[start + v], m.L[start + v] = where(m.real[v], softmax(m.s[start + v], L), zero), L


@part
def forward(m: Memory, how: Setup, block: Block, position: int, rows: int) -> None:
    tiles, stride = is_unsigned(m.dgemm), how.stride
    vectors, unit, function = block.vectors if tiles else 1, block.unit, block.activation
    threshold, later, guard = (
        block.threshold,
        block.grouped,
        has_extras(m.records) and block.guarded,
    )
    dropout = how.dropout if has_extras(m.records) and block.drops else 0.0
    if tiles:
        first = block.first + vectors
        add_product(
            (m.dgemm[0], rows, block.units, (block.end - first) // vectors, 1.0, 0.0),
            senders_of_tile(m, how, block, position, False),
            (False, m.W, first * WIDTH, vectors * WIDTH),
            (m.s, unit * WIDTH, stride * WIDTH),
        )
    for v in range(unit, unit + vectors):
        b = m.W[block.first + v - unit]
        for r in range(rows):
            u = r * stride + v
            s = m.s[u] + b if tiles else state(m, block)
            if threshold:
                s = exact(s)
            m.s[u] = guarded(m, v, s) if guard else s
            if not later:
                y = activation(m.records, function, m.options, v, s, 0.0)
                if guard:
                    y = guarded(m, v, y)
                if dropout:
                    m.f[u], y = y, dropped_out(m.mask[u], y, dropout)
                m.y[u] = y
    for r in range(rows if block.group_end > block.group_first else 0):
        normalise(m, block, r * stride)


@part
def add_loss(m: Memory, how: Setup, start: int) -> None:
    for n in range(how.output_vectors):
        v = m.output_vectors[n]
        d, y, s, L = m.d[start + v], m.y[start + v], m.s[start + v], m.L[start + v]
        E = loss_of(m.records, m.loss[v], m.options, v, d, y, error(d, y), s, L, how.outputs)
        m.E[0] = where(m.real[v], m.E[0] + E, m.E[0])
