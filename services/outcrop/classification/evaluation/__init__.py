"""Scores of classification and retrieval on held-out images, and their report."""
