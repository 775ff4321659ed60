"""Everything that spans more than one row: epochs, training, scores and history."""
