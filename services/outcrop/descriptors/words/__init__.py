"""Bags of visual words, over local features or a convolutional map."""
