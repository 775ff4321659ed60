"""What all the kernel's loops use."""

from typing import Any, TypeAlias

from numba import int64, njit

from neurosim.engines.lanes import (
    WIDTH,
    each,
    spread,
    width_of,
)
from neurosim.engines.memory import Array, Memory

# numba works out the types itself. These say what is meant.
Setup: TypeAlias = Any
Block: TypeAlias = Any
Vector: TypeAlias = Any

OPTIONS: dict[str, object] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
part = njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)


@part
def networks(m: Memory) -> int:
    """How many run side by side. Like is_unsigned(m.dgemm), it is known when compiling."""
    return 1 if width_of(m.y) == WIDTH else width_of(m.y)


@part
def passed(m: Memory, slot: int) -> Vector:
    """X from one sender, for all the lanes of a vector."""
    return m.y[slot] if networks(m) > 1 else spread(m.y, each(m.y)[slot])


@part
def sender(m: Memory, w: int) -> int:
    """The slot that a vector of a dense block's weights comes from."""
    return int64(m.sender[w if networks(m) > 1 else w * WIDTH])


@part
def senders_of_tile(
    m: Memory, how: Setup, block: Block, position: int, transposed: bool
) -> tuple[bool, Array, int, int]:
    """X as a matrix for `add_product`."""
    slot = sender(m, block.first + block.vectors)
    if how.in_place and block.inner == block.end:
        return transposed, m.x, position * how.inputs + slot, how.inputs
    return transposed, each(m.y), slot, how.stride * WIDTH
