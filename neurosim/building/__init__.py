"""Making networks: by hand, in layers, from formulas and from saved models."""
