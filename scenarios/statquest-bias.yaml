# Numbers from Josh Starmer's StatQuest video on the main ideas of backpropagation.
title: Learning one last bias, with StatQuest's network
network:
  inputs: [dose]
  hidden:
    h1: {activation: softplus, bias: -1.43, pre: {dose: 3.34}}
    h2: {activation: softplus, bias: 0.57, pre: {dose: -3.53}}
  outputs:
    effect: {activation: linear, bias: 0, pre: {h1: -1.22, h2: -2.30}}
data:
  rows:
    - {x: [0], d: [0]}
    - {x: [0.5], d: [1]}
    - {x: [1], d: [0]}
learning: {rate: 0.1, loss: squared, batch: all, reduce: sum, only: b3}
labels:
  b3: b[effect]
steps:
  - say: >
      A drug works at a middle dose, and not at a low or a high one. Two softplus units already give
      the curve its shape, but it lies far too low. Only the last bias, b3, is left to learn, and
      all that it can do is lift the whole curve.
  - show: predictions
  - plot: fit
  - say: >
      The loss is the sum of e² over the three rows, where e = d − y. Raising b3 raises each y by as
      much, so each row's gradient is −2·e. The update adds up the three, and steps against the sum.
  - train: {updates: 1}
  - explain: epoch.sse, batch dE/db3, change b3
  - expect:
      epoch.sse: 20.4236
      batch dE/db3: -15.6551
      b3: 1.5655
  - say: The curve is nearer now, so the gradient is smaller, and so is the second step.
  - train: {updates: 1}
  - explain: change b3
  - expect:
      b3: 2.1917
  - say: >
      Each step closes 60% of the gap that is left. b3 settles where the three errors add up to 0,
      and the curve runs through the rows.
  - train: {updates: 10}
  - show: history
  - plot: fit
  - expect:
      b3: 2.61
      epoch.sse: {below: 0.01}
