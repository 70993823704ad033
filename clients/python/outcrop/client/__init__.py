"""Outcrop's Python client. It needs none of the services' dependencies. docs/python.md is its manual."""

from outcrop.client.classification import ClassificationCalls
from outcrop.client.collections import CollectionCalls
from outcrop.client.descriptors import DescriptorCalls
from outcrop.client.documents import DocumentCalls
from outcrop.client.embedding import EmbeddingCalls
from outcrop.client.figures import FigureCalls
from outcrop.client.results import Collection, Document, Figure, Hit, Prediction
from outcrop.client.search import SearchCalls
from outcrop.client.where import Between, MapBox, Near, Not
from outcrop.values import Location

__all__ = [
    "Between",
    "Client",
    "Collection",
    "Document",
    "Figure",
    "Hit",
    "Location",
    "MapBox",
    "Near",
    "Not",
    "Prediction",
]


class Client(
    CollectionCalls, DocumentCalls, FigureCalls, SearchCalls, EmbeddingCalls, ClassificationCalls, DescriptorCalls
):
    """A connection to one collection. Threads may share it. Calls raise the errors of `outcrop.errors`."""
