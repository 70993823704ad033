"""KeyService."""

import secrets

from outcrop.errors import InvalidArgument, NotFound
from outcrop.gateway import paging
from outcrop.gateway.access import KEY, caller_of, digest
from outcrop.gateway.archive import Archive, checked_name
from outcrop.gateway.changes import checked_groups, checked_text
from outcrop.internal.v1.store_pb2 import KeyRecord
from outcrop.serving.server import Context
from outcrop.v1 import keys_pb2 as pb
from outcrop.v1.keys_pb2_grpc import KeyServiceServicer

MAX_COLLECTIONS = 1000


class Keys(KeyServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def CreateKey(self, request: pb.CreateKeyRequest, context: Context) -> pb.CreateKeyResponse:
        if request.role not in (pb.ROLE_READ, pb.ROLE_WRITE, pb.ROLE_ADMIN):
            raise InvalidArgument("A key needs a role: read, write or admin.")
        if request.role == pb.ROLE_ADMIN and request.groups:
            raise InvalidArgument("An admin key concerns every document, so it cannot be held to reader groups.")
        if len(request.collections) > MAX_COLLECTIONS:
            raise InvalidArgument(f"A key can name {MAX_COLLECTIONS:,} collections, not {len(request.collections):,}.")
        key = pb.Key(
            id=secrets.token_hex(6),
            name=checked_text(request.name, "The key's name"),
            role=request.role,
            collections=sorted({checked_name(name, "collection") for name in request.collections}),
            groups=checked_groups(request.groups),
        )
        key.create_time.GetCurrentTime()
        secret = f"outcrop_{key.id}_{secrets.token_hex(24)}"
        record = KeyRecord(key=key, sha256=digest(secret)).SerializeToString()
        self._archive.catalogue.write_item("", KEY, key.id, lambda old: old or record)
        return pb.CreateKeyResponse(key=key, secret=secret)

    def ListKeys(self, request: pb.ListKeysRequest, context: Context) -> pb.ListKeysResponse:
        with self._archive.view() as view:
            stored = view.items("", KEY, paging.position(request.page_token, ""))
            items = ((name, KeyRecord.FromString(value).key) for name, value in stored)
            page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListKeysResponse(keys=page, next_page_token=next_token)

    def RevokeKey(self, request: pb.RevokeKeyRequest, context: Context) -> pb.RevokeKeyResponse:
        def revoke(value: bytes | None) -> bytes:
            if value is None:  # it is not quoted: it may be the secret, given in place of the id
                raise NotFound("There is no key of that id. `outcrop keys list` shows the ids.")
            record = KeyRecord.FromString(value)
            record.key.revoked = True
            return record.SerializeToString()

        self._archive.catalogue.write_item("", KEY, request.id, revoke)
        return pb.RevokeKeyResponse()

    def GetOwnKey(self, request: pb.GetOwnKeyRequest, context: Context) -> pb.GetOwnKeyResponse:
        return pb.GetOwnKeyResponse(key=caller_of(context).key)
