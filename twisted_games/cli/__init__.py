"""The twisted-games command."""
