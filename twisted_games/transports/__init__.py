"""Other ways for the native protocol's lines to arrive: the web and SSH."""
