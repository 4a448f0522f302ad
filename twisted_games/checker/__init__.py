"""Looks for faults in a game's rules by playing random matches."""
