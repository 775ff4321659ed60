"""The compiled engine. Importing any of its modules loads numba.

`layout` lowers the graph to blocks of units, `kernel` holds the loops, and `machine` the arrays
that they run on. `engine` moves state between those and the unit objects. The maths is the core's
own, which `vectorise` compiles to work on the `lanes` of a vector.
"""
