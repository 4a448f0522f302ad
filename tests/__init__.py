"""Tests with real processes, sockets, terminals and a browser, and property tests."""
