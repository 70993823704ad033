"""Puts the gateway together."""

import threading

from outcrop.gateway import classification, descriptors, forwarding
from outcrop.gateway.archive import Archive
from outcrop.gateway.collections import Collections
from outcrop.gateway.dispatch import Dispatch
from outcrop.gateway.documents import Documents
from outcrop.gateway.figures import Figures
from outcrop.gateway.fitting import Fitter
from outcrop.gateway.jobs import Jobs
from outcrop.gateway.maintenance import Maintenance
from outcrop.gateway.search import Search
from outcrop.pictures import decoding
from outcrop.serving.environment import Environment, Service


def create(environment: Environment) -> Service:
    archive = Archive(environment)
    dispatch, jobs = Dispatch(archive), Jobs(archive)
    fitter = Fitter(archive, jobs)

    def start() -> None:
        for duty in (dispatch.finish_reindexing, fitter.keep_up):
            threading.Thread(target=duty, daemon=True).start()

    public: list[object] = [
        Collections(archive),
        Documents(archive),
        Figures(archive),
        Search(archive),
        jobs,
        Maintenance(archive),
        *classification.servicers(archive, jobs, environment),
        descriptors.Descriptors(archive, fitter),
        forwarding.Extraction(environment, archive),
        forwarding.Ingest(environment),
    ]
    return Service(
        {"dispatch": [dispatch], "gateway": public},
        start=start,
        warm_up=lambda: archive.sandbox.run(decoding.warm_up),
    )
