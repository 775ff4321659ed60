"""The equations of learning, each written once.

An equation is a function with a single `return`, whose parameters are its symbols. Keep to that
form, with arithmetic, conditional expressions and the primitives only, so that an equation can be
compiled and printed as well as called.
"""

from collections.abc import Sequence

from neurosim.maths.primitives import dot, exact, ln_sigmoid, ln_sum_exp, sgn, sqrt, total

Vector = Sequence[float]

# Forward. The last link, y = f(s), is in activations.py.


def weighted_input(W: Vector, X: Vector) -> float:
    """z[u] = Σ W[v,u]·X[v,u] over v in Pre(u)"""
    return dot(W, X)


def weighted_input_at_threshold(W: Vector, X: Vector) -> float:
    """The same, for an activation that treats exactly 0 differently from nearly 0"""
    return exact(dot(W, X))


def state(z: float, b: float) -> float:
    """s = z + b"""
    return z + b


def state_at_threshold(z: float, b: float) -> float:
    """s = z + b, likewise"""
    return exact(z + b)


def softmax_scale(s: Vector) -> float:
    """L = ln Σ exp(s[o]) over the outputs"""
    return ln_sum_exp(s)


def error(d: float, y: float) -> float:
    """e = d − y"""
    return d - y


def total_loss(E: Vector) -> float:
    """E = Σ E[o] over the outputs"""
    return total(E)


# Losses, each with its "own" term −∂E[o]/∂y[o]. n is the number of outputs.


def half_squared(e: float, n: float) -> float:
    """E[o] = ½·e²"""
    return 0.5 * e**2


def half_squared_own(e: float, n: float) -> float:
    """own = e"""
    return e


def squared(e: float, n: float) -> float:
    """E[o] = e²"""
    return e**2


def squared_own(e: float, n: float) -> float:
    """own = 2·e"""
    return 2 * e


def mean_squared(e: float, n: float) -> float:
    """E[o] = e²/n"""
    return e**2 / n


def mean_squared_own(e: float, n: float) -> float:
    """own = 2·e/n"""
    return 2 * e / n


SQUARED_LOSSES = {
    "half_squared": (half_squared, half_squared_own),
    "squared": (squared, squared_own),
    "mean_squared": (mean_squared, mean_squared_own),
}


def binary_cross_entropy(d: float, s: float, k: float) -> float:
    """E[o] = −d·ln y − (1 − d)·ln(1 − y), where y = σ(k·s) and so 1 − y = σ(−k·s)"""
    return -d * ln_sigmoid(k * s) - (1 - d) * ln_sigmoid(-k * s)


def softmax_cross_entropy(d: float, s: float, L: float) -> float:
    """E[o] = −d·ln y, where ln y = s − L"""
    return -d * (s - L)


# Backward. δ[u] = −∂E/∂s[u].


def fed_back(W: Vector, delta: Vector) -> float:
    """back[u] = Σ W[u,k]·δ[k] over k in Suc(u)"""
    return dot(W, delta)


def sparsity_own(sparsity: float, y: float) -> float:
    """own = −sparsity·sgn(y), at a hidden unit that pays sparsity·|y|"""
    return -sparsity * sgn(y)


def error_signal(slope: float, own: float, back: float) -> float:
    """δ = f′(s)·(own + back)"""
    return slope * (own + back)


def cross_entropy_signal(k: float, e: float, slope: float, back: float) -> float:
    """δ = k·e + f′(s)·back: the slope cancels out of the output's own term"""
    return k * e + slope * back


def weight_gradient(delta: float, X: float) -> float:
    """∂E/∂W[v,u] = −δ[u]·X[v,u]"""
    return -delta * X


def bias_gradient(delta: float) -> float:
    """∂E/∂b[u] = −δ[u]"""
    return -delta


def layer_signal(delta: Vector) -> float:
    """Σ δ[u] over the units that share a bias, which stands for δ in its gradient"""
    return total(delta)


# Perceptron rules. Each puts a signal of its own in place of δ, so that ΔW = η·signal·X.


def perceptron(e: float, d: float, s: float, margin: float) -> float:
    """signal = e"""
    return e


def rosenblatt(e: float, d: float, s: float, margin: float) -> float:
    """signal = d where d·s ≤ margin, else 0"""
    return d if exact(d * s - margin) <= 0 else 0.0


def hebb(e: float, d: float, s: float, margin: float) -> float:
    """signal = d"""
    return d


PERCEPTRON_RULES = {"perceptron": perceptron, "rosenblatt": rosenblatt, "hebb": hebb}

# Update. g is a weight's gradient, gathered over the rows since the last update.


def gather(g: float, gradient: float) -> float:
    """g ← g + this row's gradient"""
    return g + gradient


def mean(g: float, rows: float) -> float:
    """g ← g / rows"""
    return 1 / rows * g


def with_decay(g: float, l2: float, W: float) -> float:
    """g ← g + l2·W, from the penalty ½·l2·ΣW²"""
    return g + l2 * W


def descent(eta: float, g: float) -> float:
    """ΔW = −η·g"""
    return -eta * g


def descent_with_momentum(eta: float, g: float, momentum: float, previous: float) -> float:
    """ΔW(t) = −η·g + momentum·ΔW(t−1)"""
    return -eta * g + momentum * previous


def adam_mean(m: float, g: float) -> float:
    """m ← β₁·m + (1 − β₁)·g, with β₁ = 0.9 (Kingma and Ba, 2015)"""
    return 0.9 * m + 0.1 * g


def adam_square(v: float, g: float) -> float:
    """v ← β₂·v + (1 − β₂)·g², with β₂ = 0.999"""
    return 0.999 * v + 0.001 * g**2


def adam_correction(beta: float, t: float) -> float:
    """c = 1/(1 − βᵗ), which makes up for m and v having started at 0"""
    return 1 / (1 - beta**t)  # type: ignore[no-any-return]


ADAM_BETAS = 0.9, 0.999


def adam(eta: float, m: float, c1: float, v: float, c2: float) -> float:
    """ΔW = −η·m̂/(√v̂ + ε), with m̂ = c₁·m and v̂ = c₂·v"""
    return -eta * (c1 * m) / (sqrt(c2 * v) + 1e-8)


def rprop_size(size: float, g: float, last: float) -> float:
    """The step grows while g keeps its sign, and shrinks when g turns (Riedmiller and Braun)."""
    return (
        min(1.2 * size, 50.0) if g * last > 0 else max(0.5 * size, 1e-6) if g * last < 0 else size
    )


def rprop_kept(g: float, last: float) -> float:
    """After a turn, g counts as 0 for this update and the next (iRprop⁻, Igel and Hüsken)."""
    return 0.0 if g * last < 0 else g


def rprop(size: float, kept: float) -> float:
    """ΔW = −size·sgn(g)"""
    return -size * sgn(kept)


def moved(W: float, change: float) -> float:
    """W ← W + ΔW"""
    return W + change


def moved_exactly(W: float, change: float) -> float:
    """W ← W + ΔW, for a perceptron, whose weights often come back to exactly 0"""
    return exact(W + change)
