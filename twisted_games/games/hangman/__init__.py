"""Multiplayer hangman."""
