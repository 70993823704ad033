"""The gateway's guard: whose key a call carries, and whether that key allows the call."""

import hashlib
import hmac
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from outcrop import settings
from outcrop.client.channel import GROUPS_HEADER
from outcrop.errors import PermissionDenied, Unauthenticated
from outcrop.gateway.roles import ROLES
from outcrop.internal.v1.store_pb2 import KeyRecord
from outcrop.serving.guards import Guard, bearer, is_among
from outcrop.serving.server import Context
from outcrop.store.view import Groups, View
from outcrop.v1.keys_pb2 import ROLE_ADMIN, Key, Role

DEFAULT_COLLECTION = "default"
KEY = "key"
"""The kind of the catalogue's items that are keys."""
_SECRET = re.compile(r"outcrop_([0-9a-f]{12})_[0-9a-f]{48}")


@dataclass(frozen=True)
class Caller:
    key: Key
    groups: Groups

    def may_use(self, collection: str) -> bool:
        return not self.key.collections or collection in self.key.collections


def caller_of(context: Any) -> Caller:
    return context.caller


def digest(secret: str) -> bytes:
    """A secret has 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).digest()


class KeyGuard(Guard):
    remedy = "Make a key with `outcrop keys create`, or set OUTCROP_ADMIN_KEY."

    def __init__(self, view: Callable[[], AbstractContextManager[View]], owner_key: str) -> None:
        self._view = view
        self._owner_key = owner_key
        self._admin_keys = settings.secrets("OUTCROP_ADMIN_KEY")

    @property
    def demands_key(self) -> bool:  # type: ignore[override]
        """Revoked keys count too: revoking the last must not open the archive."""
        if self._admin_keys:
            return True
        with self._view() as view:
            return view.has_items("", KEY)

    def admit(self, method: str, headers: Mapping[str, Any], context: Any) -> None:
        key = self._key(bearer(headers))
        groups = _stated_groups(context)
        if key.groups:
            groups = frozenset(key.groups) if groups is None else groups.intersection(key.groups)
        context.key_id, context.caller = key.id, Caller(key, groups)
        if (needed := ROLES.get(method)) is None:
            raise PermissionDenied("No key allows this call.")
        if key.role < needed:
            raise PermissionDenied(f"This call needs a key with the role {_name(needed)}, not {_name(key.role)}.")
        if needed == ROLE_ADMIN and groups is not None:
            raise PermissionDenied("This call concerns every document, so it cannot be made for reader groups.")

    def check(self, method: str, request: Any, context: Context) -> None:
        caller = caller_of(context)
        if not caller.key.collections:
            return
        named = request.header if method.endswith("/UploadDocument") else request
        if "collection" in named.DESCRIPTOR.fields_by_name:
            if not caller.may_use(collection := named.collection or DEFAULT_COLLECTION):
                own = ", ".join(caller.key.collections[:10])
                raise PermissionDenied(f"The key is not for the collection {collection[:80]!r}, but for {own}.")
        elif ROLES[method] == ROLE_ADMIN:
            raise PermissionDenied("This call needs an admin key for every collection.")

    def _key(self, secret: str | None) -> Key:
        if secret is None:
            if self.demands_key:
                raise Unauthenticated("This archive needs an API key. Set OUTCROP_KEY, or send `Bearer KEY`.")
            return Key(role=ROLE_ADMIN)
        if is_among(secret, [self._owner_key]):
            return Key(id="owner", name="the data folder's owner", role=ROLE_ADMIN)
        if is_among(secret, self._admin_keys):
            return Key(id="admin", name="OUTCROP_ADMIN_KEY", role=ROLE_ADMIN)
        if parts := _SECRET.fullmatch(secret):
            with self._view() as view:
                record = KeyRecord.FromString(view.item("", KEY, parts[1]) or b"")
            if hmac.compare_digest(record.sha256, digest(secret)):
                if record.key.revoked:
                    raise Unauthenticated("The key has been revoked.")
                return record.key
        raise Unauthenticated("The key is not one of this archive's.")


def _stated_groups(context: Context) -> Groups:
    """A header that names no group is a person who belongs to none."""
    headers = [str(value) for key, value in context.invocation_metadata() if key == GROUPS_HEADER]
    if not headers:
        return None
    groups = (unquote(group.strip()) for header in headers for group in header.split(","))
    return frozenset(unicodedata.normalize("NFC", group) for group in groups if group)


def _name(role: Any) -> str:
    return Role.Name(role).removeprefix("ROLE_").lower()
