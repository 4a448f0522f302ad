"""Where matches are kept: one interface, and SQLite behind it."""
