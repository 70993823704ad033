"""Puts the classification service together."""

from outcrop.classification.labelling import Labelling
from outcrop.features import Features
from outcrop.serving.environment import Environment, Service


def create(environment: Environment) -> Service:
    return Service({"classification": [Labelling(Features(environment))]})
