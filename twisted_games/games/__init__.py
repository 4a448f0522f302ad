"""The games that come with the library."""
