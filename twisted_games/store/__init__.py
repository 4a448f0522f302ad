"""Matches kept in SQLite."""
