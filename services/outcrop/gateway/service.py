"""Puts the gateway together."""

import threading

from outcrop.gateway import classification, descriptors, forwarding
from outcrop.gateway.access import KeyGuard
from outcrop.gateway.archive import Archive
from outcrop.gateway.collections import Collections
from outcrop.gateway.dispatch import Dispatch
from outcrop.gateway.documents import Documents
from outcrop.gateway.duties import repeat
from outcrop.gateway.feeder import Feeder
from outcrop.gateway.figures import Figures
from outcrop.gateway.fitting import Fitter
from outcrop.gateway.jobs import Jobs
from outcrop.gateway.keys import Keys
from outcrop.gateway.maintenance import Maintenance
from outcrop.gateway.reindexing import finish_reindexing
from outcrop.gateway.search import Search
from outcrop.pictures import decoding
from outcrop.serving.environment import Environment, Service


def create(environment: Environment) -> Service:
    archive = Archive(environment)
    jobs = Jobs(archive)
    fitter, feeder = Fitter(archive, jobs), Feeder(archive, environment.queue)

    def lead() -> None:
        if environment.leads("gateway"):
            finish_reindexing(archive)
            fitter.start_due()

    def start() -> None:
        duties = ((feeder.step, "Documents cannot be queued", True), (lead, "Re-indexing has to wait", False))
        for step, trouble, eager in duties:
            threading.Thread(target=repeat, args=(archive, step, trouble), kwargs={"eager": eager}, daemon=True).start()

    public: list[object] = [
        Collections(archive),
        Documents(archive),
        Figures(archive),
        Search(archive),
        jobs,
        Keys(archive),
        Maintenance(archive),
        *classification.servicers(archive, jobs, environment),
        descriptors.Descriptors(archive, fitter),
        forwarding.Extraction(environment, archive),
        forwarding.Ingest(environment),
    ]
    return Service(
        {"dispatch": [Dispatch(archive)], "gateway": public},
        start=start,
        warm_up=lambda: archive.sandbox.run(decoding.warm_up),
        guards={"gateway": KeyGuard(archive.view, environment.owner_key)},
    )
