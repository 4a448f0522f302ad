"""Confining entrants. `bubblewrap` explains how the parts fit together."""
