"""The web page: its lint and types, and its play in Chromium."""
