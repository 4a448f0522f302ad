"""The service: flags, listeners, and the hub that joins lobby, store and clock."""
