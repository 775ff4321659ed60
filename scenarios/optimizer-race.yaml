title: Four optimizers race down one narrow bowl
digits: 3
network:
  parameters: {a: -4, b: 1}
  outputs:
    f: a^2 + 25*b^2
learning: {loss: output, rate: 0.036}
steps:
  - say: >
      The bowl f = a² + 25·b² is 25 times as curved along b as along a, and its bottom is at (0, 0).
      Each optimizer gets 25 updates from the same start. Plain descent multiplies a by 1 − 2η and b
      by 1 − 50η at each, so any η above 0.04 blows up. Just under that, b zigzags and a creeps.
  - train: {updates: 25, every: 1, record: 'a, b'}
  - show: a, b, train.E
  - expect:
      a: -0.6177
      b: -0.0038
  - say: >
      Momentum keeps a share of the last change. Changes that agree, along a, build up, and those
      that alternate, along b, partly cancel. At the same rate it gets far nearer to the bottom.
  - reset
  - set: {momentum: 0.5}
  - train: {updates: 25, every: 1, record: 'a, b'}
  - show: a, b, train.E
  - expect:
      train.E: {below: 0.002}
  - say: >
      RMSProp divides each parameter's gradient by its own recent size, so steepness no longer sets
      the step. The gradients start at −8 and 50, yet a and b move equally far: it sets off along
      the diagonal. Its rate is a distance, and cannot be compared with the rates above.
  - reset
  - set: {optimizer: {rmsprop: {decay: 0.9}}, rate: 0.2}
  - train: {updates: 1}
  - expect:
      change a: 0.6325
      change b: -0.6325
  - train: {updates: 24, every: 1, record: 'a, b'}
  - show: a, b, train.E
  - say: >
      Adam scales in the same way, and has momentum too. Its first step is η for each parameter.
      Its momentum of 0.9 is more than this bowl needs, so it swings past the bottom and back.
  - reset
  - set: {optimizer: adam, rate: 0.2}
  - train: {updates: 1}
  - expect:
      change a: 0.2000
      change b: -0.2000
  - train: {updates: 24, every: 1, record: 'a, b'}
  - show: a, b, train.E
  - plot: surface
  - plot: error
  - say: >
      Momentum wins here, but that is no ranking: other rates or another bowl would change the
      order. What carries over is the shape of each path.
