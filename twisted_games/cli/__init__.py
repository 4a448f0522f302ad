"""The twisted-games command. `main` parses it, and the other modules carry it out."""
