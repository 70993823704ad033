"""Where trained classifiers lie in the store. A version's objects never change."""

import hashlib

from outcrop.internal.v1.training_pb2 import VersionRecord
from outcrop.store.blobs import Blobs
from outcrop.store.records import collection_folder


def version_folder(uid: str, name: str, version: int) -> str:
    """By a digest, since some file systems do not tell Rocks from rocks."""
    return f"{collection_folder(uid)}classifiers/{hashlib.sha256(name.encode()).hexdigest()[:16]}/{version}/"


def write_version(blobs: Blobs, uid: str, record: VersionRecord, model: bytes) -> None:
    folder = version_folder(uid, record.classifier.name, record.classifier.version)
    blobs.create(f"{folder}model.npz", model)
    blobs.create(f"{folder}record", record.SerializeToString())


def read_version(blobs: Blobs, uid: str, name: str, version: int) -> VersionRecord:
    return VersionRecord.FromString(blobs.read(f"{version_folder(uid, name, version)}record"))


def read_model(blobs: Blobs, uid: str, name: str, version: int) -> bytes:
    return blobs.read(f"{version_folder(uid, name, version)}model.npz")
