"""Programs that all play each other, each in a process of its own."""
