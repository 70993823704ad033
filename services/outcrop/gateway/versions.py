"""The versions of one trained classifier, and which of them labels the collection."""

from collections.abc import Callable

from outcrop.errors import FailedPrecondition, NotFound
from outcrop.gateway.archive import Archive, checked_name
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.internal.v1.training_pb2 import ClassifierRecord, VersionRecord
from outcrop.store.classifiers import read_version, version_folder
from outcrop.v1.classification_pb2 import Classifier

_CLASSIFIER = "classifier"


class Versions:
    def __init__(self, archive: Archive, collection: CollectionRecord, name: str) -> None:
        self._archive = archive
        self.collection = collection
        self.name = checked_name(name, "classifier")

    @staticmethod
    def names(archive: Archive, collection: CollectionRecord) -> list[str]:
        with archive.view() as view:
            items = view.items(collection.uid, _CLASSIFIER)
            return [name for name, value in items if ClassifierRecord.FromString(value).versions]

    def numbers(self) -> list[int]:
        return sorted(self._record().versions)

    def newest(self) -> int:
        if not (numbers := self.numbers()):
            known = ", ".join(self.names(self._archive, self.collection)[:20])
            remedy = f"The classifiers are {known}." if known else f"`outcrop train {self.name}` makes it."
            raise NotFound(f"There is no classifier {self.name!r}. {remedy}")
        return numbers[-1]

    def number(self, asked: int) -> int:
        """0 asks for the active version, or else the newest."""
        newest = self.newest()
        if asked and asked not in self.numbers():
            known = ", ".join(map(str, self.numbers()[-20:]))
            raise NotFound(f"The classifier {self.name!r} has no version {asked}. It has {known}.")
        return asked or self._active() or newest

    def former(self) -> int:
        self.newest()
        if not (former := self._record().former_active):
            raise FailedPrecondition(f"No other version of {self.name} was active before, so none can be restored.")
        return self.number(former)

    def read(self, asked: int) -> VersionRecord:
        record = read_version(self._archive.blobs, self.collection.uid, self.name, self.number(asked))
        record.classifier.active = record.classifier.version == self._active()
        record.classifier.problem = self._problem(record.classifier)
        return record

    def reserve(self) -> int:
        return self._write(lambda record: setattr(record, "last_version", record.last_version + 1)).last_version

    def add(self, version: int) -> None:
        """Once its objects are in the store."""
        self._write(lambda record: record.versions.append(version))

    def activate(self, version: int) -> None:
        if problem := self.read(version).classifier.problem:
            raise FailedPrecondition(problem)
        self._set_active(version)

    def deactivate(self) -> None:
        self.newest()
        self._set_active(0)

    def delete(self, version: int) -> None:
        """0 is every version."""
        if not version:
            self.deactivate()
        elif self.number(version) == self._active():
            raise FailedPrecondition(f"Version {version} of {self.name} is active. Activate another, or deactivate it.")
        doomed = [version] if version else self.numbers()

        def forget(record: ClassifierRecord) -> None:
            record.versions[:] = [number for number in record.versions if number not in doomed]
            record.former_active *= record.former_active not in doomed

        self._write(forget)
        for number in doomed:
            self._archive.blobs.delete(version_folder(self.collection.uid, self.name, number))

    def _set_active(self, version: int) -> None:
        before = 0

        def change(record: CollectionRecord) -> None:
            nonlocal before
            if record.uid != self.collection.uid:
                raise NotFound(f"The collection {record.collection.name!r} has been deleted.")
            active = record.collection.active_classifiers
            if (before := active.get(self.name, 0)) != version:
                record.generation += 1
                active[self.name] = version
                if not version:
                    del active[self.name]

        self.collection = self._archive.catalogue.write_collection(self.collection.collection.name, change)
        if before not in (0, version):
            self._write(lambda record: setattr(record, "former_active", before))

    def _problem(self, classifier: Classifier) -> str:
        collection = self.collection.collection
        present = {space.name: space.fingerprint for space in collection.next_spaces or collection.spaces}
        for space in classifier.spaces:
            if space.fingerprint not in present.values():
                trained = f"Version {classifier.version} of {self.name} was trained on the space {space.name}"
                if space.name in present:
                    return f"{trained}, which has changed since. Run `outcrop train {self.name}` again."
                return f"{trained}, which the collection no longer has. Run `outcrop reindex --add {space.name}`."
        return ""

    def _active(self) -> int:
        return self.collection.collection.active_classifiers.get(self.name, 0)

    def _record(self) -> ClassifierRecord:
        with self._archive.view() as view:
            return ClassifierRecord.FromString(view.item(self.collection.uid, _CLASSIFIER, self.name) or b"")

    def _write(self, change: Callable[[ClassifierRecord], None]) -> ClassifierRecord:
        def edit(value: bytes | None) -> bytes:
            change(record := ClassifierRecord.FromString(value or b""))
            return record.SerializeToString()

        written = self._archive.catalogue.write_item(self.collection.uid, _CLASSIFIER, self.name, edit)
        return ClassifierRecord.FromString(written or b"")
