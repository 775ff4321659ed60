"""The order of the rows, and the units that each one drops.

Park and Miller's generator is spelt out in whole numbers, so that compiled code can follow the very
same streams.
"""

from collections.abc import MutableSequence
from random import Random


def first_state(stream: str, seed: int) -> int:
    return Random(f"{stream} {seed}").randrange(1, 2**31 - 1)


def next_state(state: int) -> int:
    return state * 48271 % 2147483647


def is_dropped(state: int, dropout: float) -> bool:
    return state < dropout * 2147483647


def shuffle(order: MutableSequence[int], state: int) -> int:
    """Fisher–Yates, in place. Returns the next state."""
    for last in range(len(order) - 1, 0, -1):
        state = next_state(state)
        other = state * (last + 1) >> 31
        order[last], order[other] = order[other], order[last]
    return state
