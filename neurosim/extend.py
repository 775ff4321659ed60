"""All that it takes to add an activation, a gate, a loss or an optimizer."""

from neurosim.maths.primitives import (
    cos,
    dot,
    exp,
    greatest,
    least,
    ln,
    log1p,
    product,
    sgn,
    sin,
    sqrt,
    tanh,
    total,
)
from neurosim.model.activations import Activation
from neurosim.model.gates import Combiner
from neurosim.model.losses import Loss
from neurosim.model.optimizers import Optimizer
from neurosim.model.records import Option
from neurosim.model.registries import register

__all__ = [
    "Activation",
    "Combiner",
    "Loss",
    "Optimizer",
    "Option",
    "cos",
    "dot",
    "exp",
    "greatest",
    "least",
    "ln",
    "log1p",
    "product",
    "register",
    "sgn",
    "sin",
    "sqrt",
    "tanh",
    "total",
]
