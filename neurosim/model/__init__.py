"""The model. Read in order: equations, activations, unit, network, phases, scheduler."""
