# Numbers from Stanford's CS231n course notes on backpropagation.
title: The chain rule on a circuit of two gates, from CS231n
network:
  inputs: [x, y, z]
  hidden:
    q: x + y
  outputs:
    f: q * z
data:
  rows:
    - {x: [-2, 5, -4]}
learning: {loss: output}
notation: {delta_sign: gradient}
steps:
  - say: >
      Backpropagation needs neither neurons nor targets. It finds the derivatives of any function
      that is built from simple steps. Here f = (x + y)·z is two gates, one that adds and one that
      multiplies. With `loss: output`, E is f itself. The values go from left to right.
  - forward
  - explain: forward
  - expect:
      y[q]: 3
      y[f]: -12
  - say: >
      The gradients go from right to left, starting from ∂f/∂f = 1. Each gate multiplies the
      gradient that reaches it, δ, by its own derivative. A product's derivative by one operand is
      the other operand, so q gets z = −4, and z gets q = 3. A sum's derivative is 1, so the add
      gate hands its −4 to both x and y.
  - backward
  - explain: backward
  - plot: network
  - expect:
      df/dq: -4
      df/dx: -4
      df/dy: -4
      df/dz: 3
  - say: >
      A gradient is a forecast. If x rises by 0.01, f should change by −4·0.01, to −12.04.
  - forward: {x: [-1.99, 5, -4]}
  - expect:
      y[f]: -12.040000
