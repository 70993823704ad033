"""The index: one contract, and a driver each for Qdrant Edge and a Qdrant server."""
