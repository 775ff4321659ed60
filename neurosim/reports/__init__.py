"""Results that display themselves, and the formats that they are written in."""
