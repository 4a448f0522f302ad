"""The hub, which holds sessions, and the runner, which holds the lobby."""
