"""Presenting rows, scoring them, and counting epochs."""

from typing import Any

from numba.extending import register_jitable

from neurosim.data import classes
from neurosim.data.shuffling import is_dropped, next_state, shuffle
from neurosim.engines.kernel.backward import backward_row, backward_tile
from neurosim.engines.kernel.forward import add_loss, forward
from neurosim.engines.kernel.parts import (
    OPTIONS,
    Setup,
    networks,
    part,
)
from neurosim.engines.kernel.update import update
from neurosim.engines.lanes import (
    each,
    is_unsigned,
    pointers,
    spread,
    sum_across,
    width_of,
)
from neurosim.engines.memory import Array, Memory
from neurosim.engines.scores import add_row
from neurosim.engines.vectorise import has_extras
from neurosim.maths.primitives import exact
from neurosim.model.equations import error
from neurosim.model.perceptrons import rosenblatt

for _function in (
    *(add_row, error, exact, rosenblatt, classes.is_high, classes.largest, classes.misclassified),
    *(shuffle, next_state, is_dropped),
):
    register_jitable(forceinline=True, **OPTIONS)(_function)


@part
def present(m: Memory, how: Setup, order: Array, position: int, r: int) -> None:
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
    for lane in range(lanes if has_extras(m.records) and how.dropout else 0):
        state, first = m.dropout_state[lane], start * width_of(m.y) + lane
        for n in range(how.droppable):
            state = next_state(state)
            each(m.mask)[first + m.droppable[n] * lanes] = not is_dropped(state, how.dropout)
        m.dropout_state[lane] = state


@part
def close_row(m: Memory, how: Setup, start: int, watched: bool) -> None:
    if watched:
        add_loss(m, how, start)
    lanes = networks(m)
    for c in range(how.contexts):
        for lane in range(lanes):
            m.context[c * lanes + lane] = each(m.y)[m.remembered[c] * lanes + lane]


@part
def score_row(m: Memory, how: Setup, row: int, start: int, tally: Any) -> None:
    sums, outputs, targets, boundaries, scales = tally
    for lane in range(networks(m)):
        corrected = False
        for o in range(how.outputs):
            at = start * width_of(m.y) + m.outputs[o] * networks(m) + lane
            outputs[o], targets[o] = each(m.y)[at], each(m.d)[at]
            if how.corrects:
                corrected |= rosenblatt(targets[o], each(m.s)[at], how.margin) != 0
            if how.answering:
                m.answers[row * how.outputs + o] = outputs[o]
        add_row(sums[0, lane], 0.0, outputs, targets, boundaries, scales, corrected)


@part
def open_epoch(m: Memory, how: Setup, order: Array, sums: Array) -> None:
    m.E[0] = spread(m.y, 0.0)
    for c in range(how.contexts * networks(m)):
        m.context[c] = 0.0
    for lane in range(networks(m) if how.shuffle or how.scoring else 0):
        for n in range(sums.shape[2]):
            sums[0, lane, n] = 0.0
        if how.shuffle:
            m.shuffle_state[lane] = shuffle(order[lane], m.shuffle_state[lane])


@part
def close_epoch(m: Memory, how: Setup, sums: Array) -> bool:
    """Returns whether some network's error has reached its goal."""
    m.E[1], reached = sum_across(m.E[0]), False
    for lane in range(networks(m)):
        reached |= each(m.E)[width_of(m.y) + lane] <= each(m.E)[2 * width_of(m.y) + lane]
    for lane in range(networks(m) if how.scoring else 0):
        for n in range(sums.shape[2]):
            sums[1, lane, n] = sums[0, lane, n]
    return reached


def run(
    arrays: Memory,
    setup: Array,
    blocks: Array,
    order: Array,
    tally: tuple[Array, ...],
    progress: Array,
    rows: int,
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
        for r in range(count if watched or how.contexts else 0):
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
                if not how.at_once:
                    update(m, how, now.gathered, now.updates + how.steps_before)
                now.gathered = 0
        if now.position == size and now.in_turn:
            now.epochs += 1
            if watched and close_epoch(m, how, tally[0]):
                return
