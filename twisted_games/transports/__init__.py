"""What lies beneath a line protocol: terminals' bytes, limits, the web and SSH."""
