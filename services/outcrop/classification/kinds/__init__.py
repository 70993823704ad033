"""Kinds without training, from a picture and its caption together."""
