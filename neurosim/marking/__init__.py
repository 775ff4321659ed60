"""Marking hand-worked numbers, and naming the mistake behind them."""
