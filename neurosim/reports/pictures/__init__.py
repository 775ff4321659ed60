"""Pictures of a network, and plots of its training."""
