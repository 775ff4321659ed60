"""Quantities by name: how they are spelt, and what their values are."""
