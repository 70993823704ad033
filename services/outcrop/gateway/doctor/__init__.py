"""Compares the store, the catalogue and the index while they are in use, and mends what it can."""
