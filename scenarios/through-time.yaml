# The method is from Paul Werbos, "Backpropagation Through Time" (1990).
title: Backpropagation through time, in two steps
network:
  inputs: [x1, x2]
  parameters: {Wx: 0.5, Wh: 0.1, Wy: 2, b: 0}
  hidden:
    h1: {activation: tanh, bias: b, pre: {x1: Wx}}
    h2: {activation: tanh, bias: b, pre: {x2: Wx, h1: Wh}}
  outputs:
    y1: h1 * Wy
    y2: h2 * Wy
data:
  rows:
    - {x: [1, 2], d: [1, 2]}
learning: {rate: 0.1}
steps:
  - say: >
      A recurrent unit reads a sequence one input at a time: h = tanh(Wx·x + Wh·(the last h) + b),
      and it answers Wy·h. Unrolled, it is an ordinary network with a copy of the unit for each
      step, h1 and h2. The copies are tied: they use the same four parameters. The last h is 0 at
      the first step, so h1 has no Wh.
  - forward
  - explain: s[h1], y[h1], s[h2], y[h2], E
  - expect:
      y[h1]: 0.462117
      y[h2]: 0.780329
  - say: >
      Backward is as ever. h1 feeds both its own answer and the next step, so its δ has two terms.
      The one that comes by way of Wh carries the second step's error back in time.
  - backward
  - explain: delta[h2], delta[h1]
  - say: >
      Wx is used at both steps, so a change to it reaches E by both. Each use has a share, worked
      out as for any weight, and the gradient is the sum of the shares.
  - explain: dE/dW[x1,h1], dE/dW[x2,h2], dE/dWx
  - plot: network
  - expect:
      dE/dW[x1,h1]: -0.1462
      dE/dW[x2,h2]: -0.6873
      dE/dWx: -0.833479
      dE/dWh: -0.158802
      dE/dWy: -0.377844
      dE/db: -0.489838
  - say: Each parameter moves once, by its whole gradient, so the copies stay the same.
  - update
  - show: weights
  - expect:
      W[x1,h1]: 0.583348
      W[x2,h2]: 0.583348
