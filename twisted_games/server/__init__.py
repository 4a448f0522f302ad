"""A running server: its hub, its sessions and its bots. Start with `hub`."""
