"""The gateway: the only public door. It checks requests, owns the catalogue, and calls the other services."""
