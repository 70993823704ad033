"""Outcrop's Python client. It needs none of the services' dependencies. docs/api.md is its manual."""

from outcrop.client.classification import ClassificationCalls, Classifier, Suggestion
from outcrop.client.collections import CollectionCalls
from outcrop.client.descriptors import DescriptorCalls, Grain, Segmentation, SpaceVersion
from outcrop.client.documents import DocumentCalls
from outcrop.client.embedding import EmbeddingCalls
from outcrop.client.evaluation import Evaluation, Example, Study
from outcrop.client.figures import FigureCalls
from outcrop.client.jobs import Job
from outcrop.client.keys import Key, KeyCalls
from outcrop.client.maintenance import MaintenanceCalls
from outcrop.client.results import Change, Collection, Document, Figure, Hit, Prediction
from outcrop.client.search import SearchCalls
from outcrop.client.where import Between, MapBox, Near, Not
from outcrop.scope import deadline
from outcrop.values import Location

__all__ = [
    "Between",
    "Change",
    "Classifier",
    "Client",
    "Collection",
    "Document",
    "Evaluation",
    "Example",
    "Figure",
    "Grain",
    "Hit",
    "Job",
    "Key",
    "Location",
    "MapBox",
    "Near",
    "Not",
    "Prediction",
    "Segmentation",
    "SpaceVersion",
    "Study",
    "Suggestion",
    "deadline",
]


class Client(
    CollectionCalls,
    DocumentCalls,
    FigureCalls,
    SearchCalls,
    EmbeddingCalls,
    ClassificationCalls,
    DescriptorCalls,
    KeyCalls,
    MaintenanceCalls,
):
    """A connection to one collection. Threads may share it. Calls raise the errors of `outcrop.errors`."""
