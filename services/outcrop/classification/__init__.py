"""The classification service: kinds without training, and classifiers that users train."""
