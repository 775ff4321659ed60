"""The functions that equations may call, and an equation's syntax tree."""
