"""Puts the classification service together."""

from outcrop.classification.labelling import Labelling
from outcrop.classification.servicers import Evaluating, Training, Turns
from outcrop.classification.trained import Classifiers
from outcrop.features import Features
from outcrop.serving.environment import Environment, Service

_MOST_AT_ONCE = 4


def create(environment: Environment) -> Service:
    features, classifiers = Features(environment), Classifiers(environment.blobs)
    turns = Turns(min(environment.threads, _MOST_AT_ONCE))
    servicers = [
        Labelling(features, classifiers),
        Training(environment, features, classifiers, turns),
        Evaluating(environment, features, turns),
    ]
    return Service({"classification": servicers})
