# The method is from Srivastava, Hinton, Krizhevsky, Sutskever and Salakhutdinov, "Dropout: A Simple
# Way to Prevent Neural Networks from Overfitting" (2014). The data is synthetic: see DATA.md.
title: Dropout keeps a network from fitting the noise
digits: 3
network:
  layers: [10, 8, 1]
  activation: tanh
data:
  file: noisy-train.csv
  validation: noisy-validation.csv
learning: {rate: 0.2, batch: all}
steps:
  - say: >
      These are the 16 noisy rows of the lesson on overfitting. With eight hidden units the network
      learns them by heart, noise and all, and does badly on the validation rows.
  - train: {epochs: 200, every: 20, record: 'train.E, validation.E'}
  - show: history
  - expect:
      train.E: {below: 0.005}
      validation.E: {above: 0.28}
  - say: >
      With dropout at 0.5, each hidden unit is left out of each row at the toss of a coin. It passes
      on 0, and gets no δ. The units that stay are doubled, so that on average the output receives
      as much as before. No unit can now count on another to cancel its mistakes, and a close fit
      to the noise depends on just such cancelling.
  - reset
  - set: {dropout: 0.5}
  - train: {epochs: 200, every: 20, record: 'train.E, validation.E'}
  - show: history
  - plot: error
  - expect:
      train.E: {above: 0.02}
      validation.E: {below: 0.26}
  - say: >
      Both scores are taken with every unit in place. The training rows are no longer fitted
      exactly, and the error on new rows is less than half what it was. Here is one more training
      row, with the units to drop chosen by hand.
  - forward: {row: 1, dropped: [h2, h3, h5, h8]}
  - backward
  - explain: y[h1], y[h2]
  - plot: network
  - expect:
      y[h2]: 0
      delta[h2]: 0
