"""The public RPCs, as their descriptors tell them, so that a new one is served without a change here."""

import importlib
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import Descriptor, MethodDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

import outcrop.v1


@dataclass(frozen=True)
class Method:
    path: str
    request: type[Any]
    reply: type[Message]
    takes_stream: bool
    gives_stream: bool
    reads_only: bool
    gives_file: bool
    """Its replies are the chunks of one file."""
    opening: str
    """If it takes a file in chunks: the field of the message that comes before them."""
    image: tuple[str, ...]
    """If it takes an image: the fields that lead to it."""

    @property
    def verbs(self) -> list[str]:
        gets, puts = self.reads_only and not self.takes_stream, bool(self.opening or self.image)
        return ["POST", *["GET"] * gets, *["PUT"] * puts]


def public_methods() -> dict[str, Method]:
    """By their paths."""
    names = [module.name for module in pkgutil.iter_modules(outcrop.v1.__path__) if module.name.endswith("_pb2")]
    files = [importlib.import_module(f"outcrop.v1.{name}").DESCRIPTOR for name in names]
    methods = [_method(rpc) for file in files for service in file.services_by_name.values() for rpc in service.methods]
    return {method.path: method for method in methods}


def _method(rpc: MethodDescriptor) -> Method:
    taken = rpc.input_type.fields_by_name
    return Method(
        path=f"/{rpc.containing_service.full_name}/{rpc.name}",
        request=GetMessageClass(rpc.input_type),
        reply=GetMessageClass(rpc.output_type),
        takes_stream=rpc.client_streaming,
        gives_stream=rpc.server_streaming,
        reads_only=rpc.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS,
        gives_file="chunk" in rpc.output_type.fields_by_name,
        opening=next(name for name in taken if name != "chunk") if "chunk" in taken else "",
        image=() if rpc.client_streaming else next(_images(rpc.input_type), ()),
    )


def _images(message: Descriptor) -> Iterator[tuple[str, ...]]:
    if message.full_name == "outcrop.v1.Image":
        yield ()
    for field in message.fields:
        if field.message_type and not field.is_repeated:
            yield from ((field.name, *rest) for rest in _images(field.message_type))
