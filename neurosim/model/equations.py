"""The equations of backpropagation. Start reading here; then unit.py, network.py and passes.py.

An equation is a function with a single `return`, whose parameters are its symbols, so that it can
be compiled and printed as well as called. y = f(s) is in activations.py, and E[o] in losses.py.
"""

from neurosim.maths.primitives import Vector, dot, total

# Forward.


def weighted_input(W: Vector, X: Vector) -> float:
    """z[u] = Σ W[v,u]·X[v,u] over v in Pre(u)"""
    return dot(W, X)


def state(z: float, b: float) -> float:
    """s = z + b"""
    return z + b


def error(d: float, y: float) -> float:
    """e = d − y"""
    return d - y


def total_loss(E: Vector) -> float:
    """E = Σ E[o] over the outputs"""
    return total(E)


# Backward. δ[u] = −∂E/∂s[u].


def fed_back(W: Vector, delta: Vector) -> float:
    """back[u] = Σ ∂s[k]/∂X[u,k]·δ[k] over k in Suc(u). For a weighted sum, ∂s/∂X is W."""
    return dot(W, delta)


def error_signal(slope: float, own: float, back: float) -> float:
    """δ = f′(s)·(own + back), where own is −∂E/∂y by way of the unit's own loss"""
    return slope * (own + back)


def direct_signal(direct: float, slope: float, back: float) -> float:
    """The same, where the loss gives direct = f′(s)·own in one piece, as cross-entropy does"""
    return direct + slope * back


def weight_gradient(delta: float, X: float) -> float:
    """∂E/∂W[v,u] = −δ[u]·X[v,u]"""
    return -delta * X


def bias_gradient(delta: float) -> float:
    """∂E/∂b[u] = −δ[u]"""
    return -delta


def tied_gradient(shares: Vector) -> float:
    """The gradient of a parameter is the sum over its uses"""
    return total(shares)


# Update.


def descent(eta: float, g: float) -> float:
    """ΔW = −η·g"""
    return -eta * g


def moved(W: float, change: float) -> float:
    """W ← W + ΔW"""
    return W + change
