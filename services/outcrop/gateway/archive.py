"""What the gateway's servicers share: the catalogue, the other services, and who is asking."""

import contextlib
import re

from outcrop import scope
from outcrop.errors import DeadlineExceeded, InvalidArgument, NotFound, Overloaded, Unavailable
from outcrop.features import Features
from outcrop.gateway.access import DEFAULT_COLLECTION, caller_of
from outcrop.internal.v1.index_pb2 import AwaitLogRequest
from outcrop.internal.v1.index_pb2_grpc import IndexServiceStub
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceStub
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment
from outcrop.serving.server import Context
from outcrop.store.catalogue import Catalogue
from outcrop.store.view import Groups, StoredFigure, View

EMPTY_UID = "empty"
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_INDEX_SECONDS = 30


class Archive:
    def __init__(self, environment: Environment) -> None:
        self.stopping = environment.stopping
        self.home = environment.home
        self.searchable = 0
        """The log entry up to which callers have been told that search holds it."""
        self.blobs = environment.blobs
        self.catalogue = Catalogue(self.blobs, environment.derived / "catalogue.sqlite")
        environment.cleanup.callback(self.catalogue.close)
        self.view = self.catalogue.view
        self.sandbox = environment.cleanup.enter_context(Sandbox(environment.threads))
        self.features = Features(environment)
        self.index = IndexServiceStub(environment.channel("search"))
        self.labelling = LabellingServiceStub(environment.channel("classification"))

    def collection(self, name: str) -> CollectionRecord:
        """The default collection is there from the start: until it is created, as an empty one without spaces."""
        name = collection_name(name)
        with self.view() as view:
            if record := view.collection(name):
                return record
        if name != DEFAULT_COLLECTION:
            raise NotFound(f"There is no collection {name!r}.")
        return CollectionRecord(uid=EMPTY_UID, collection={"name": name})

    def await_index(self) -> None:
        """Makes what has been written searchable before a call returns.

        The write stands even if search is away: hits are checked against the catalogue before anyone sees them.
        """
        self.searchable = sequence = self.catalogue.sequence
        with contextlib.suppress(Unavailable, DeadlineExceeded, Overloaded), scope.narrowed(patience=0):
            self.index.AwaitLog(AwaitLogRequest(sequence=sequence), timeout=_INDEX_SECONDS)


def collection_name(name: str) -> str:
    return checked_name(name or DEFAULT_COLLECTION, "collection")


def checked_name(name: str, of: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidArgument(
            f"{name[:80]!r} is no {of} name. Use up to 64 letters, digits, dots, dashes and underscores."
        )
    return name


def reader_groups(context: Context) -> Groups:
    return caller_of(context).groups


def find_figures(view: View, uid: str, ids: list[str], groups: Groups) -> list[StoredFigure]:
    """A figure that may not be seen is not told from one that does not exist."""
    found = view.figures_by_id(uid, ids, groups)
    if missing := [figure_id for figure_id in ids if figure_id not in found]:
        raise NotFound(f"There is no figure {missing[0][:80]!r}.")
    return [found[figure_id] for figure_id in ids]
