"""Tables of a simulation."""
