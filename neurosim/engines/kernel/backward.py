"""The backward pass, a block at a time."""

from neurosim.engines.kernel.forward import dropped_out, error, guarded
from neurosim.engines.kernel.parts import (
    Block,
    Setup,
    Vector,
    networks,
    part,
    passed,
    sender,
    senders_of_tile,
)
from neurosim.engines.lanes import WIDTH, add_product, each, spread, sum_across, sums_of, where
from neurosim.engines.memory import Array, Memory
from neurosim.engines.vectorise import at_units, gate_by_input, has_extras, lanewise
from neurosim.model import equations as eq
from neurosim.model import losses, perceptrons, refinements, softmax

GRADIENT_SIGN = eq.weight_gradient(1.0, 1.0)
slope_of = at_units(
    lambda known: [(f.slope, f.options) for f in known.activations.values()], "s", "y"
)
own_of = at_units(
    lambda known: [(loss.direct or loss.own, ["steepness"]) for loss in known.losses.values()],
    *losses.OFFERED,
    "n",
)
rule_signal = at_units(
    lambda known: [(rule.signal, []) for rule in known.rules.values()], *perceptrons.OFFERED
)
error_signal, direct_signal = lanewise(eq.error_signal), lanewise(eq.direct_signal)
pull_of, group_signal = lanewise(softmax.pull), lanewise(softmax.group_signal)
weight_gradient, bias_gradient = lanewise(eq.weight_gradient), lanewise(eq.bias_gradient)
sparsity_own, gather = lanewise(refinements.sparsity_own), lanewise(refinements.gather)
descent, moved = lanewise(eq.descent), lanewise(eq.moved)


@part
def output_own(m: Memory, how: Setup, loss: int, u: int, v: int) -> Vector:
    """Or the direct term, for a loss that has one."""
    d, y = m.d[u], m.y[u]
    return own_of(m.records, loss, m.options, v, d, y, error(d, y), m.s[u], 0.0, how.outputs)


@part
def signal(m: Memory, how: Setup, block: Block, u: int, v: int, back: Vector) -> Vector:
    s, y, dropping = m.s[u], m.y[u], has_extras(m.records) and block.drops and how.dropout > 0
    slope = slope_of(m.records, block.activation, m.options, v, s, m.f[u] if dropping else y)
    if block.loss < 0:
        if dropping:
            slope = dropped_out(m.mask[u], slope, how.dropout)
        if how.sparsity and block.pays:
            return error_signal(slope, sparsity_own(how.sparsity, y), back)
        return error_signal(slope, -0.0, back)
    if how.on_paper:
        d = m.d[u]
        return rule_signal(m.records, how.rule, m.options, v, error(d, y), d, s, how.margin)
    own = output_own(m, how, block.loss, u, v)
    return direct_signal(own, slope, back) if how.direct_loss else error_signal(slope, own, back)


@part
def fed_back(m: Memory, v: int) -> Vector:
    return sums_of(m.back, v if networks(m) > 1 else v * WIDTH)


@part
def group_signals(m: Memory, how: Setup, block: Block) -> None:
    """δ for the whole softmax group that this block completes. `m.f` holds the direct terms."""
    mean = zero = spread(m.y, 0.0)
    for n in range(block.group_first, block.group_end):
        v = m.group_vectors[n]
        own, m.f[v] = sparsity_own(how.sparsity, m.y[v]), zero
        if m.loss[v] >= 0:
            own = output_own(m, how, m.loss[v], v, v)
            if how.direct_loss:
                own, m.f[v] = zero, own
        m.delta[v] = pull = where(m.real[v], pull_of(own, fed_back(m, v)), zero)
        mean += m.y[v] * pull
    mean = sum_across(mean)
    for n in range(block.group_first, block.group_end):
        v = m.group_vectors[n]
        m.delta[v] = group_signal(m.f[v], m.y[v], m.delta[v], mean)


@part
def pass_back(m: Memory, block: Block, W: Array, delta: Vector) -> None:
    """Add ∂s/∂X·δ to the partial sums of each sender."""
    if block.dense or networks(m) > 1:
        for w in range(block.inner, block.end):
            m.back[sender(m, w)] += W[w] * delta
        return
    for w in range(block.inner, block.end):
        m.delta[0] = W[w] * delta
        for lane in range(WIDTH):
            each(m.back)[m.sender[w * WIDTH + lane] * WIDTH] += each(m.delta)[lane]


@part
def backward_row(m: Memory, how: Setup, block: Block) -> None:
    v, first, end, rate = block.unit, block.first, block.end, how.rate
    zero, extras = spread(m.y, 0.0), has_extras(m.records)
    if extras and block.coupled:
        if block.group_end > block.group_first:
            group_signals(m, how, block)
        delta = m.delta[v]
    else:
        delta = signal(m, how, block, v, v, fed_back(m, v) if block.feeds else zero)
    delta = guarded(m, v, delta) if extras and block.guarded else where(m.real[v], delta, zero)
    by_sender, by_weight = m.W, m.X
    if extras and block.gate >= 0:
        by_sender = by_weight = m.partials
        n = end - first - 1
        for k in range(n):
            partial = gate_by_input(m.records, block.gate, m.X, first + 1, n, k, m.s[v])
            m.partials[first + 1 + k] = where(m.real[v], partial, zero)
    pass_back(m, block, by_sender, delta)
    shift = sender(m, first + 1) - (first + 1)
    if not how.at_once:
        m.gathered[first] = gather(m.gathered[first], bias_gradient(delta))
        for w in range(first + 1, end):
            X = passed(m, w + shift) if block.dense else by_weight[w]
            m.gathered[w] = gather(m.gathered[w], weight_gradient(delta, X))
        return
    # These weights have passed their δ on, so moving them now is the same as moving them last.
    if m.learns[first]:
        m.W[first] = moved(m.W[first], descent(rate, bias_gradient(delta)))
    if block.dense:
        for w in range(first + 1, end):
            m.W[w] = moved(m.W[w], descent(rate, weight_gradient(delta, passed(m, w + shift))))
    else:
        for w in range(first + 1, end):
            W, g = m.W[w], weight_gradient(delta, by_weight[w])
            m.W[w] = where(m.learns[w], moved(W, descent(rate, g)), W)


@part
def backward_tile(m: Memory, how: Setup, block: Block, position: int, rows: int) -> None:
    vectors, stride, zero = block.vectors, how.stride, spread(m.y, 0.0)
    for n in range(vectors):
        v, g = block.unit + n, m.gathered[block.first + n]
        for r in range(rows):
            u = r * stride + v
            delta = signal(m, how, block, u, v, m.back[u])
            m.delta[u] = delta = (
                guarded(m, v, delta) if has_extras(m.records) and block.guarded else delta
            )
            m.back[u], g = zero, gather(g, bias_gradient(delta))
        m.gathered[block.first + n] = g
    first, inner, width = block.first + vectors, block.inner, vectors * WIDTH
    deltas = False, m.delta, block.unit * WIDTH, stride * WIDTH
    add_product(
        (m.dgemm[0], (block.end - first) // vectors, block.units, rows, GRADIENT_SIGN, 1.0),
        senders_of_tile(m, how, block, position, True),
        deltas,
        (m.gathered, first * WIDTH, width),
    )
    add_product(
        (m.dgemm[0], rows, (block.end - inner) // vectors, block.units, 1.0, 1.0),
        deltas,
        (True, m.W, inner * WIDTH, width),
        (m.back, sender(m, inner), stride * WIDTH),
    )
