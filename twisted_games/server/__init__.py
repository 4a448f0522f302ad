"""The hub, which joins sessions, the lobby, the store and the clock."""
