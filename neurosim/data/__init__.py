"""From files to rows of numbers, and from outputs back to labels.

Only `dates`, `loading`, `rows`, `spec` and `spelling` may be imported at start-up.
The rest load numpy and pandas.
"""
