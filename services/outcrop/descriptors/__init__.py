"""Grain segmentation and visual words: spaces that are fitted on a collection."""
