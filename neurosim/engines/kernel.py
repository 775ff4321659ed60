"""The loops of training. Every formula in them is one of the core's equations.

`m` is a Memory of bare pointers, `how` a SETUP record, and `u` the index of a vector of units.
"""

from typing import Any

from numba import int64, njit
from numba.extending import register_jitable

from neurosim.engines import scores
from neurosim.engines.lanes import (
    WIDTH,
    add_product,
    each,
    is_unsigned,
    ln_of_spread,
    max_across,
    picked,
    pointers,
    spread,
    sum_across,
    sums_of,
    where,
    width_of,
)
from neurosim.engines.lowering import FUNCTIONS, SLOPES
from neurosim.engines.vectorise import lanewise, larger
from neurosim.maths import primitives
from neurosim.model import activations
from neurosim.model import equations as eq
from neurosim.training import initialise

OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
part = njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)

LOSSES = [*eq.SQUARED_LOSSES, "cross_entropy"]
RULES = [*eq.PERCEPTRON_RULES, "backprop"]
OPTIMIZERS = ["sgd", "adam", "rprop"]
CROSS_ENTROPY, BACKPROP, ADAM, RPROP = len(LOSSES) - 1, len(RULES) - 1, 1, 2
ROSENBLATT, rosenblatt = RULES.index("rosenblatt"), eq.rosenblatt
BETA1, BETA2 = eq.ADAM_BETAS
GRADIENT_SIGN = eq.weight_gradient(1.0, 1.0)

for _function in (
    eq.error,
    scores.misclassified,
    scores.add_row,
    initialise.shuffle,
    eq.adam_correction,
    eq.rosenblatt,
    primitives.exact,
):
    register_jitable(forceinline=True, **OPTIONS)(_function)
add_row, shuffle, adam_correction = scores.add_row, initialise.shuffle, eq.adam_correction

activation, slope_of = lanewise(*FUNCTIONS), lanewise(*SLOPES)
squared_loss, squared_own = (
    lanewise(*kind) for kind in zip(*eq.SQUARED_LOSSES.values(), strict=True)
)
perceptron_signal = lanewise(*eq.PERCEPTRON_RULES.values())
exact, softmax = lanewise(primitives.exact), lanewise(activations.softmax)
error, error_signal = lanewise(eq.error), lanewise(eq.error_signal)
binary_cross_entropy = lanewise(eq.binary_cross_entropy)
softmax_cross_entropy = lanewise(eq.softmax_cross_entropy)
cross_entropy_signal, sparsity_own = lanewise(eq.cross_entropy_signal), lanewise(eq.sparsity_own)
weight_gradient, bias_gradient = lanewise(eq.weight_gradient), lanewise(eq.bias_gradient)
gather, mean, with_decay = lanewise(eq.gather), lanewise(eq.mean), lanewise(eq.with_decay)
descent, descent_with_momentum = lanewise(eq.descent), lanewise(eq.descent_with_momentum)
adam, adam_mean, adam_square = lanewise(eq.adam), lanewise(eq.adam_mean), lanewise(eq.adam_square)
rprop, rprop_size, rprop_kept = lanewise(eq.rprop), lanewise(eq.rprop_size), lanewise(eq.rprop_kept)
moved, moved_exactly = lanewise(eq.moved), lanewise(eq.moved_exactly)


@part
def networks(m: Any) -> int:
    """How many run side by side. Like is_unsigned(m.dgemm), it is known when compiling."""
    return 1 if width_of(m.y) == WIDTH else width_of(m.y)


@part
def passed(m: Any, slot: int) -> Any:
    """X from one sender, for all the lanes of a vector."""
    return m.y[slot] if networks(m) > 1 else spread(m.y, each(m.y)[slot])


@part
def present(m: Any, how: Any, order: Any, position: int, r: int) -> None:
    inputs, outputs, start = how.inputs, how.outputs * how.has_targets, r * how.stride
    lanes, y, d = networks(m), each(m.y), each(m.d)
    if lanes > 1 and not how.shuffle:
        for i in range(inputs):
            m.y[i] = spread(m.y, m.x[position * inputs + i])
        for o in range(outputs):
            m.d[m.outputs[o]] = spread(m.y, m.targets[position * outputs + o])
    else:
        for lane in range(lanes):
            row, first = order[lane, position], start * width_of(m.y) + lane
            for i in range(0 if how.in_place else inputs):
                y[first + i * lanes] = m.x[row * inputs + i]
            for o in range(outputs):
                d[first + m.outputs[o] * lanes] = m.targets[row * outputs + o]
    for n in range(how.contexts * lanes):
        y[inputs * lanes + n] = m.context[n]


@part
def sender(m: Any, w: int) -> int:
    """The slot that a vector of a dense block's weights comes from."""
    return int64(m.sender[w if networks(m) > 1 else w * WIDTH])


@part
def state(m: Any, block: Any) -> Any:
    s, w = m.W[block.first], block.first + 1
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
def senders_of_tile(m: Any, how: Any, block: Any, position: int, transposed: bool) -> Any:
    """X as a matrix for `add_product`."""
    slot = sender(m, block.first + block.vectors)
    if how.in_place and block.inner == block.end:
        return transposed, m.x, position * how.inputs + slot, how.inputs
    return transposed, each(m.y), slot, how.stride * WIDTH


@part
def forward(m: Any, how: Any, block: Any, position: int, rows: int) -> None:
    tiles, stride = is_unsigned(m.dgemm), how.stride
    vectors, unit, function = block.vectors if tiles else 1, block.unit, block.function
    threshold, later = block.threshold, block.output and how.softmax
    if tiles:
        first = block.first + vectors
        add_product(
            (m.dgemm[0], rows, block.units, (block.end - first) // vectors, 1.0, 0.0),
            senders_of_tile(m, how, block, position, False),
            (False, m.W, first * WIDTH, vectors * WIDTH),
            (m.s, unit * WIDTH, stride * WIDTH),
        )
    for v in range(vectors):
        b, k = m.W[block.first + v], m.constant[unit + v]
        for r in range(rows):
            u = r * stride + unit + v
            s = m.s[u] + b if tiles else state(m, block)
            if threshold:
                s = exact(s)
            m.s[u] = s
            if not later:
                m.y[u] = activation(function, s, k)


@part
def normalise(m: Any, how: Any, start: int) -> Any:
    """Softmax over the outputs of the row at `start`. Returns L = ln Σ exp(s)."""
    zero, largest = spread(m.y, 0.0), spread(m.y, -1e308)
    for n in range(how.output_vectors):
        u = m.output_vectors[n]
        largest = where(m.real[u], larger(largest, m.s[start + u]), largest)
    largest, total = max_across(largest), zero
    for n in range(how.output_vectors):
        u = m.output_vectors[n]
        total += where(m.real[u], softmax(m.s[start + u], largest), zero)
    L = largest + ln_of_spread(sum_across(total))
    for n in range(how.output_vectors):
        u = m.output_vectors[n]
        m.y[start + u] = where(m.real[u], softmax(m.s[start + u], L), zero)
    return L


@part
def add_loss(m: Any, how: Any, start: int, L: Any) -> None:
    for n in range(how.output_vectors):
        v = m.output_vectors[n]
        d, s = m.d[start + v], m.s[start + v]
        if how.loss != CROSS_ENTROPY:
            E = squared_loss(how.loss, error(d, m.y[start + v]), how.outputs)
        elif how.softmax:
            E = softmax_cross_entropy(d, s, L)
        else:
            E = binary_cross_entropy(d, s, m.constant[v])
        m.E[0] = where(m.real[v], m.E[0] + E, m.E[0])


@part
def signal(m: Any, how: Any, block: Any, u: int, k: Any, back: Any) -> Any:
    s, y = m.s[u], m.y[u]
    slope = slope_of(block.slope, s, y, k)
    if not block.output:
        if how.sparsity:
            return error_signal(slope, sparsity_own(how.sparsity, y), back)
        return error_signal(slope, -0.0, back)
    e = error(m.d[u], y)
    if how.rule != BACKPROP:
        return perceptron_signal(how.rule, e, m.d[u], s, how.margin)
    if how.loss == CROSS_ENTROPY:
        return cross_entropy_signal(k, e, slope, back)
    return error_signal(slope, squared_own(how.loss, e, how.outputs), back)


@part
def pass_back(m: Any, block: Any, delta: Any) -> None:
    """Add W·δ to the partial sums of each sender."""
    if block.dense or networks(m) > 1:
        for w in range(block.inner, block.end):
            m.back[sender(m, w)] += m.W[w] * delta
        return
    for w in range(block.inner, block.end):
        m.delta[0] = m.W[w] * delta
        for lane in range(WIDTH):
            each(m.back)[m.sender[w * WIDTH + lane] * WIDTH] += each(m.delta)[lane]


@part
def backward_row(m: Any, how: Any, block: Any) -> None:
    u, first, end, rate = block.unit, block.first, block.end, how.rate
    back = zero = spread(m.y, 0.0)
    if block.feeds:
        back = sums_of(m.back, u if networks(m) > 1 else u * WIDTH)
    delta = where(m.real[u], signal(m, how, block, u, m.constant[u], back), zero)
    pass_back(m, block, delta)
    shift = sender(m, first + 1) - (first + 1)
    if not how.direct:
        m.gathered[first] = gather(m.gathered[first], bias_gradient(delta))
        for w in range(first + 1, end):
            X = passed(m, w + shift) if block.dense else m.X[w]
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
            W, g = m.W[w], weight_gradient(delta, m.X[w])
            m.W[w] = where(m.learns[w], moved(W, descent(rate, g)), W)


@part
def backward_tile(m: Any, how: Any, block: Any, position: int, rows: int) -> None:
    vectors, stride, zero = block.vectors, how.stride, spread(m.y, 0.0)
    for v in range(vectors):
        unit, g = block.unit + v, m.gathered[block.first + v]
        for r in range(rows):
            u = r * stride + unit
            m.delta[u] = delta = signal(m, how, block, u, m.constant[unit], m.back[u])
            m.back[u], g = zero, gather(g, bias_gradient(delta))
        m.gathered[block.first + v] = g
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


@part
def share_biases(m: Any, how: Any) -> None:
    at, lanes, gathered = 0, networks(m), each(m.gathered)
    while at < how.shared:
        members = range(at + 1, at + 1 + m.shared[at])
        for lane in range(lanes):
            total = 0.0
            for n in members:
                total += gathered[m.shared[n] * lanes + lane]
            for n in members:
                gathered[m.shared[n] * lanes + lane] = total
        at += 1 + m.shared[at]


@part
def update(m: Any, how: Any, rows: int, t: int) -> None:
    share_biases(m, how)
    rate, l2, momentum, optimizer = how.rate, how.l2, how.momentum, how.optimizer
    averaged, on_paper, zero = how.mean and rows > 1, how.rule != BACKPROP, spread(m.y, 0.0)
    c1 = c2 = 1.0
    if optimizer == ADAM:
        c1, c2 = adam_correction(BETA1, float(t)), adam_correction(BETA2, float(t))
    for w in range(how.weights):
        W, g = m.W[w], where(m.learns[w], m.gathered[w], zero)
        m.gathered[w] = zero
        if averaged:
            g = mean(g, rows)
        if l2:
            g = where(m.decays[w], with_decay(g, l2, W), g)
        if optimizer == ADAM:
            m.first[w], m.second[w] = adam_mean(m.first[w], g), adam_square(m.second[w], g)
            change = adam(rate, m.first[w], c1, m.second[w], c2)
        elif optimizer == RPROP:
            m.first[w] = rprop_size(m.first[w], g, m.second[w])
            m.second[w] = rprop_kept(g, m.second[w])
            change = rprop(m.first[w], m.second[w])
        elif momentum:
            change = m.change[w] = descent_with_momentum(rate, g, momentum, m.change[w])
        else:
            change = descent(rate, g)
        m.W[w] = where(m.learns[w], moved_exactly(W, change) if on_paper else moved(W, change), W)


@part
def close_row(m: Any, how: Any, start: int, watched: bool) -> None:
    L = normalise(m, how, start) if how.softmax else spread(m.y, 0.0)
    if watched:
        add_loss(m, how, start, L)
    lanes = networks(m)
    for c in range(how.contexts):
        for lane in range(lanes):
            m.context[c * lanes + lane] = each(m.y)[m.remembered[c] * lanes + lane]


@part
def score_row(m: Any, how: Any, row: int, start: int, tally: Any) -> None:
    sums, outputs, targets, boundaries, scales = tally
    for lane in range(networks(m)):
        corrected = False
        for o in range(how.outputs):
            at = start * width_of(m.y) + m.outputs[o] * networks(m) + lane
            outputs[o], targets[o] = each(m.y)[at], each(m.d)[at]
            if how.learning and how.rule == ROSENBLATT:
                corrected |= rosenblatt(0.0, targets[o], each(m.s)[at], how.margin) != 0
            if how.answering:
                m.answers[row * how.outputs + o] = outputs[o]
        add_row(sums[0, lane], 0.0, outputs, targets, boundaries, scales, corrected)


@part
def open_epoch(m: Any, how: Any, order: Any, sums: Any) -> None:
    m.E[0] = spread(m.y, 0.0)
    for c in range(how.contexts * networks(m)):
        m.context[c] = 0.0
    for lane in range(networks(m) if how.shuffle or how.scoring else 0):
        for n in range(sums.shape[2]):
            sums[0, lane, n] = 0.0
        if how.shuffle:
            m.shuffle_state[lane] = shuffle(order[lane], m.shuffle_state[lane])


@part
def close_epoch(m: Any, how: Any, sums: Any) -> bool:
    """Returns whether some network's error has reached its goal."""
    m.E[1], reached = sum_across(m.E[0]), False
    for lane in range(networks(m)):
        reached |= each(m.E)[width_of(m.y) + lane] <= each(m.E)[2 * width_of(m.y) + lane]
    for lane in range(networks(m) if how.scoring else 0):
        for n in range(sums.shape[2]):
            sums[1, lane, n] = sums[0, lane, n]
    return reached


def run(
    arrays: Any, setup: Any, blocks: Any, order: Any, tally: Any, progress: Any, rows: int
) -> None:
    """Present `rows` more rows, or fewer if an epoch reaches its goal."""
    m, how, now, size = pointers(arrays), setup[0], progress[0], order.shape[1]
    tiles, end = is_unsigned(m.dgemm), now.rows + rows
    while now.rows < end:
        if now.position == size:
            now.position = 0
        if now.position == 0:
            open_epoch(m, how, order, tally[0])
            now.in_turn = 1
        left = min(size - now.position, how.batch - now.gathered)
        count = min(left, how.tile, end - now.rows) if tiles else 1
        position = now.position
        for r in range(count):
            present(m, how, order, position + r, r)
        for block in blocks:
            forward(m, how, block, position, count)
        # Unless there is a goal, only the last whole epoch's errors can ever be looked at.
        watched = how.has_goal or end - (now.rows - now.position) < 2 * size
        for r in range(count if watched or how.softmax or how.contexts else 0):
            close_row(m, how, r * how.stride, watched)
        for r in range(count if watched and (how.scoring or how.answering) else 0):
            score_row(m, how, position + r, r * how.stride, tally)
        now.position += count
        now.rows += count
        if how.learning:
            for b in range(len(blocks) - 1, -1, -1):
                if tiles:
                    backward_tile(m, how, blocks[b], position, count)
                else:
                    backward_row(m, how, blocks[b])
            now.gathered += count
            if count == left:
                now.updates += 1
                if not how.direct:
                    update(m, how, now.gathered, now.updates + how.steps_before)
                now.gathered = 0
        if now.position == size and now.in_turn:
            now.epochs += 1
            if watched and close_epoch(m, how, tally[0]):
                return
