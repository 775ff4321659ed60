"""The loops of training. Every formula in them is one of the model's equations.

`m` is a Memory of bare pointers, `how` a SETUP record, `v` the index of a vector of units, `u` that
of the same vector in one row of a tile, and `w` that of a vector of weights.
"""
