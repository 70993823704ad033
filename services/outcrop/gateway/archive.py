"""What the gateway's servicers share: the catalogue, the other services, and who is asking."""

import contextlib
import re
import unicodedata
from urllib.parse import unquote

from outcrop.client.channel import GROUPS_HEADER
from outcrop.errors import DeadlineExceeded, InvalidArgument, NotFound, Unavailable
from outcrop.features import Features
from outcrop.internal.v1.index_pb2 import AwaitLogRequest
from outcrop.internal.v1.index_pb2_grpc import IndexServiceStub
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceStub
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment
from outcrop.serving.server import Context
from outcrop.store.catalogue import Catalogue
from outcrop.store.view import Groups, StoredFigure, View

DEFAULT_COLLECTION = "default"
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_INDEX_SECONDS = 30


class Archive:
    def __init__(self, environment: Environment) -> None:
        self.stopping = environment.stopping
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
        return CollectionRecord(uid="empty", collection={"name": name})

    def await_index(self) -> None:
        """Makes what has been written searchable before a call returns.

        The write stands even if search is away: hits are checked against the catalogue before anyone sees them.
        """
        with contextlib.suppress(Unavailable, DeadlineExceeded):
            self.index.AwaitLog(AwaitLogRequest(sequence=self.catalogue.sequence), timeout=_INDEX_SECONDS)


def collection_name(name: str) -> str:
    return checked_name(name or DEFAULT_COLLECTION, "collection")


def checked_name(name: str, of: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidArgument(
            f"{name[:80]!r} is no {of} name. Use up to 64 letters, digits, dots, dashes and underscores."
        )
    return name


def reader_groups(context: Context) -> Groups:
    """A header that names no group is a person who belongs to none."""
    headers = [str(value) for key, value in context.invocation_metadata() if key == GROUPS_HEADER]
    if not headers:
        return None
    groups = (unquote(group.strip()) for header in headers for group in header.split(","))
    return frozenset(unicodedata.normalize("NFC", group) for group in groups if group)


def find_figures(view: View, uid: str, ids: list[str], groups: Groups) -> list[StoredFigure]:
    """A figure that may not be seen is not told from one that does not exist."""
    found = view.figures_by_id(uid, ids, groups)
    if missing := [figure_id for figure_id in ids if figure_id not in found]:
        raise NotFound(f"There is no figure {missing[0][:80]!r}.")
    return [found[figure_id] for figure_id in ids]
