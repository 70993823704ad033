"""Writes docs/reference.md from the protos and their comments."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from google.protobuf import descriptor_pb2 as pb

from scripts.protos import ROOT, descriptors

PAGE = ROOT / "docs/reference.md"
_PACKAGE = ".outcrop.v1."
_SHARED = "outcrop/v1/resources.proto"
_INTRODUCTION = """\
<!-- `make protos` generates this page. Edit the comments in protos/outcrop/v1. -->
# API reference

Every call of [the package `outcrop.v1`](../protos/outcrop/v1). A call's full name is `outcrop.v1.SERVICE/CALL`.
In JSON, a field's name is written in lowerCamelCase.
"""


def markdown() -> str:
    files = [_File(file) for file in pb.FileDescriptorSet.FromString(descriptors("--include_source_info")).file]
    files.sort(key=lambda file: (file.proto.name == _SHARED, file.proto.name))
    services = [(service.name, comment) for file in files for service, comment, _ in file.services()]
    blocks = [
        _INTRODUCTION.strip(),
        _table(("Service", "About"), ((_link(name), comment) for name, comment in services)),
        "## Every call",
        *(paragraph for file in files if file.proto.name == _SHARED for paragraph in file.loose_paragraphs()),
        *(block for file in files for block in file.blocks()),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


class _File:
    """A comment is found by its path: the field numbers and indexes that lead to its subject in the descriptor."""

    def __init__(self, proto: pb.FileDescriptorProto) -> None:
        self.proto = proto
        self._locations = {tuple(location.path): location for location in proto.source_code_info.location}

    def services(self) -> Iterator[tuple[pb.ServiceDescriptorProto, str, tuple[int, ...]]]:
        return self._each(self.proto, "service", ())

    def loose_paragraphs(self) -> list[str]:
        comments = (text for location in self._locations.values() for text in location.leading_detached_comments)
        return [_prose(paragraph) for text in comments for paragraph in text.split("\n\n")]

    def blocks(self) -> Iterator[str]:
        if not self.proto.service:
            yield "## Shared types"
        for service, comment, path in self.services():
            yield from (f"## {service.name}", comment)
            rows = (_call_row(method, about) for method, about, _ in self._each(service, "method", path))
            yield _table(("Call", "Request and reply", "Idempotency", "About"), rows)
        yield from self._types(self.proto, "message_type", (), "")

    def _types(self, parent: Any, messages: str, path: tuple[int, ...], prefix: str) -> Iterator[str]:
        for message, comment, place in self._each(parent, messages, path):
            if not message.options.map_entry:
                rows = [self._field_row(message, place, *found[:2]) for found in self._each(message, "field", place)]
                yield from (f"### {prefix}{message.name}", comment)
                yield _table(("Field", "Type", "About"), rows) if rows else "No fields."
                yield from self._types(message, "nested_type", place, f"{prefix}{message.name}.")
        for enum, comment, place in self._each(parent, "enum_type", path):
            values = ((f"`{value.name}`", about) for value, about, _ in self._each(enum, "value", place))
            yield from (f"### {prefix}{enum.name}", comment, _table(("Value", "About"), values))

    def _field_row(
        self, message: pb.DescriptorProto, path: tuple[int, ...], field: pb.FieldDescriptorProto, comment: str
    ) -> tuple[str, ...]:
        kind = _type(field)
        entries = {nested.name: nested for nested in message.nested_type if nested.options.map_entry}
        if entry := entries.get(field.type_name.rpartition(".")[2]):
            kind = f"map of {_type(entry.field[0])} to {_type(entry.field[1])}"
        elif field.label == field.LABEL_REPEATED:
            kind = f"list of {kind}"
        elif field.proto3_optional:
            kind = f"optional {kind}"
        elif field.HasField("oneof_index"):
            oneof, about, _ = list(self._each(message, "oneof_decl", path))[field.oneof_index]
            kind, comment = f"{kind}, one of `{oneof.name}`", f"{comment} {about}".strip()
        return f"`{field.name}`", kind, comment

    def _each(self, parent: Any, name: str, path: tuple[int, ...]) -> Iterator:
        """The members of one of the parent's lists, each with its comment and its path."""
        for index, member in enumerate(getattr(parent, name)):
            place = (*path, parent.DESCRIPTOR.fields_by_name[name].number, index)
            location = self._locations.get(place, pb.SourceCodeInfo.Location())
            yield member, _prose(location.leading_comments + location.trailing_comments), place


def _call_row(method: pb.MethodDescriptorProto, comment: str) -> tuple[str, ...]:
    request = "stream of " * method.client_streaming + _link(method.input_type)
    reply = "stream of " * method.server_streaming + _link(method.output_type)
    idempotency = ("none", "no side effects", "idempotent")[method.options.idempotency_level]
    return f"`{method.name}`", f"{request}<br>{reply}", idempotency, comment


def _type(field: pb.FieldDescriptorProto) -> str:
    if field.type_name.startswith(_PACKAGE):
        return _link(field.type_name)
    return field.type_name.lstrip(".") or field.Type.Name(field.type).removeprefix("TYPE_").lower()


def _link(name: str) -> str:
    name = name.removeprefix(_PACKAGE)
    return f"[{name}](#{name.lower().replace('.', '')})"


def _prose(comment: str) -> str:
    """On one line. Outside code, what Markdown would take for a tag or for emphasis is escaped."""
    return re.sub(r"(`[^`]*`)|[<*]", lambda found: found[1] or "\\" + found[0], " ".join(comment.split()))


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (head, ("---",) * len(head), *rows))
    return "\n".join(f"| {line} |" for line in lines)
