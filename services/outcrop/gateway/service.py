"""Puts the gateway together."""

import threading

from outcrop.gateway import classification, descriptors, forwarding
from outcrop.gateway.archive import Archive
from outcrop.gateway.collections import Collections
from outcrop.gateway.dispatch import Dispatch
from outcrop.gateway.documents import Documents
from outcrop.gateway.figures import Figures
from outcrop.gateway.jobs import Jobs
from outcrop.gateway.search import Search
from outcrop.pictures import decoding
from outcrop.serving.environment import Environment, Service


def create(environment: Environment) -> Service:
    archive = Archive(environment)
    dispatch, jobs = Dispatch(archive), Jobs(archive)
    public: list[object] = [
        Collections(archive),
        Documents(archive),
        Figures(archive),
        Search(archive),
        jobs,
        *classification.servicers(archive, jobs, environment),
        *descriptors.servicers(archive, jobs, environment),
        forwarding.Extraction(environment),
        forwarding.Ingest(environment),
    ]
    return Service(
        {"dispatch": [dispatch], "gateway": public},
        start=threading.Thread(target=dispatch.finish_reindexing, daemon=True).start,
        warm_up=lambda: archive.sandbox.run(decoding.warm_up),
    )
