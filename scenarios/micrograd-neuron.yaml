# Numbers from Andrej Karpathy's lecture on building micrograd.
title: One neuron taken apart into gates, as in micrograd
network:
  inputs: [x1, x2]
  parameters: {w1: -3, w2: 1, b: 6.8813735870195432}
  outputs:
    o: tanh(x1*w1 + x2*w2 + b)
data:
  rows:
    - {x: [2, 0]}
learning: {loss: output}
notation: {delta_sign: gradient}
steps:
  - say: >
      A neuron is a small circuit: two products, two sums and a tanh. Written as a formula, each of
      these steps becomes a unit, o.1 to o.4, and the last is o. The odd bias is chosen to give
      round gradients.
  - forward
  - explain: forward
  - expect:
      y[o.4]: 0.8814
      y[o]: 0.7071
  - say: >
      With `loss: output`, E is o itself. The slope of tanh is 1 − o² = 0.5, and the two sums pass
      that back unchanged. Each product then multiplies it by its other operand: a weight's gradient
      is 0.5 times its input, and an input's is 0.5 times its weight.
  - backward
  - explain: {quantity: dE/dw1, chain: true}
  - plot: network
  - expect:
      do/db: 0.5000
      do/dx1: -1.5000
      do/dw1: 1.0000
      do/dx2: 0.5000
      do/dw2: 0
  - say: >
      The gradient of w2 is 0 because x2 is 0: on this row, no change to w2 could alter the output.
      Nudging each parameter up and down, and watching o, gives the same gradients.
  - gradcheck
