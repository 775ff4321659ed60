"""Compiled execution, and the `scores` and `checkpoint` that it shares with the unit objects.

`lowering` turns the graph into blocks of units, `kernel` holds the loops, and `machine` the arrays
that they run on. The maths is the model's own: `vectorise` compiles the records of a `repertoire`
to work on the `lanes` of a vector. All of these load numba.
"""
