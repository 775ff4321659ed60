"""The equations that a first reading can leave out: batches, penalties, dropout and clipping."""

from neurosim.maths.primitives import Vector, exact, sgn, sqrt, total
from neurosim.model.equations import state, weighted_input


def weighted_input_at_threshold(W: Vector, X: Vector) -> float:
    """For an activation that treats exactly 0 differently from nearly 0"""
    return exact(weighted_input(W, X))


def state_at_threshold(z: float, b: float) -> float:
    return exact(state(z, b))


def dropped_out(mask: float, f: float, dropout: float) -> float:
    """y or its slope, from f(s) or f′(s). Those kept are scaled up, so that scoring need not be."""
    return mask * f / (1 - dropout)


def sparsity_own(sparsity: float, y: float) -> float:
    """own = −sparsity·sgn(y), at a hidden unit that pays sparsity·|y|"""
    return -sparsity * sgn(y)


# g is a weight's gradient, gathered over the rows since the last update.


def gather(g: float, gradient: float) -> float:
    return g + gradient


def mean(g: float, rows: float) -> float:
    return 1 / rows * g


def norm(g: Vector) -> float:
    return sqrt(total(each**2 for each in g))


def clipped(g: float, norm: float, clip: float) -> float:
    return g * clip / norm if norm > clip else g


def with_decay(g: float, l2: float, W: float) -> float:
    """From the penalty ½·l2·ΣW²"""
    return g + l2 * W
