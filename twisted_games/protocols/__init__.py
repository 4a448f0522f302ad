"""Lines to commands, and events to lines."""
