"""API keys."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

from outcrop.client.base import Connection, pages, texts
from outcrop.errors import InvalidArgument
from outcrop.v1 import keys_pb2 as pb
from outcrop.v1.keys_pb2_grpc import KeyServiceStub

ROLES = ("read", "write", "admin")


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    role: str
    collections: list[str]
    """Empty for all."""
    groups: list[str]
    """The reader groups that it is held to. Empty if it is trusted to state them."""
    created: datetime | None
    revoked: bool
    secret: str | None = field(default=None, repr=False)
    """Only from `create_key`."""

    @classmethod
    def of(cls, key: pb.Key, secret: str | None = None) -> Self:
        role = pb.Role.Name(key.role).removeprefix("ROLE_").lower()
        created = key.create_time.ToDatetime(UTC) if key.HasField("create_time") else None
        return cls(key.id, key.name, role, list(key.collections), list(key.groups), created, key.revoked, secret)


class KeyCalls(Connection):
    def create_key(
        self,
        name: str,
        role: str = "read",
        *,
        collections: Iterable[str] | None = None,
        groups: Iterable[str] | None = None,
    ) -> Key:
        """Its `secret` is shown only now. From the first key on, every call to the server needs one."""
        if role not in ROLES:
            raise InvalidArgument(f"The role is {role!r}; it must be read, write or admin.")
        request = pb.CreateKeyRequest(
            name=name,
            role=f"ROLE_{role.upper()}",
            collections=_limit(collections, "collections"),
            groups=_limit(groups, "groups"),
        )
        response = KeyServiceStub(self._channel).CreateKey(request)
        return Key.of(response.key, response.secret)

    def keys(self) -> Iterator[Key]:
        return map(Key.of, pages(KeyServiceStub(self._channel).ListKeys, pb.ListKeysRequest(), "keys"))

    def revoke_key(self, id: str) -> None:
        KeyServiceStub(self._channel).RevokeKey(pb.RevokeKeyRequest(id=id))

    def own_key(self) -> Key:
        """What this client may do."""
        return Key.of(KeyServiceStub(self._channel).GetOwnKey(pb.GetOwnKeyRequest()).key)


def _limit(names: Iterable[str] | None, what: str) -> list[str]:
    """A list that happens to be empty must not give a key to everything."""
    if names is not None and not (names := texts(names)):
        raise InvalidArgument(f"The list of {what} is empty. Leave it out for a key that is not held to any.")
    return list(names or ())
