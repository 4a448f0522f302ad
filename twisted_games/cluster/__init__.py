"""Several servers on one PostgreSQL store. Each is a member, and one also leads."""
