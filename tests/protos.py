"""Every RPC in the protos, and a way to call any of them as another language would."""

import importlib
from typing import NamedTuple

import grpc
from google.protobuf import message_factory

from tests.support import ROOT


def _methods(folder):
    package = folder.replace("/", ".")
    files = (
        importlib.import_module(f"{package}.{path.stem}_pb2") for path in (ROOT / "protos" / folder).glob("*.proto")
    )
    services = (service for file in files for service in file.DESCRIPTOR.services_by_name.values())
    return dict(sorted((f"{s.full_name}/{method.name}", method) for s in services for method in s.methods))


PUBLIC, INTERNAL = _methods("outcrop/v1"), _methods("outcrop/internal/v1")


class Answer(NamedTuple):
    code: grpc.StatusCode
    message: str
    replies: list


def request_type(name):
    return message_factory.GetMessageClass((PUBLIC | INTERNAL)[name].input_type)


def call(channel, name, *requests, key=None, groups=None):
    """`requests` are the fields of each message."""
    messages = [request_type(name)(**fields) for fields in requests or [{}]]
    reply_type = message_factory.GetMessageClass((PUBLIC | INTERNAL)[name].output_type)
    method = channel.stream_stream(f"/{name}", lambda message: message.SerializeToString(), reply_type.FromString)
    headers = {"authorization": key and f"Bearer {key}", "outcrop-reader-groups": groups}
    replies = []
    try:
        replies.extend(method(iter(messages), metadata=[item for item in headers.items() if item[1]], timeout=120))
    except grpc.RpcError as error:
        return Answer(error.code(), error.details(), replies)
    return Answer(grpc.StatusCode.OK, "", replies)
