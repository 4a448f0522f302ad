"""Quick tests that run in memory: ``trial twisted_games``."""
