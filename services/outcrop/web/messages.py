"""Protobuf messages as JSON, and as the parameters of a URL."""

import json
from typing import Any
from urllib.parse import parse_qsl

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from outcrop.errors import InvalidArgument

_CONNECT_PARAMETERS = {("encoding", "json"), ("connect", "v1")}


def to_json(message: Message) -> bytes:
    """One line, with the fields that are zero or empty too."""
    fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def merge_json(text: bytes | bytearray | str, message: Message) -> Message:
    """An unknown field is refused: a misspelt `readers` must not leave a document open to all."""
    try:
        fields = json.loads(text if text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"The request is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise InvalidArgument("The request must be a JSON object.")
    return _merge(fields, message)


def merge_query(query: bytes, message: Message) -> Message:
    """Each parameter is a field, with dots for what lies inside it. The parameter `message` holds JSON."""
    try:
        parameters = parse_qsl(query.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise InvalidArgument("The URL's parameters are not UTF-8.") from None
    fields: dict[str, Any] = {}
    for name, value in parameters:
        if name == "message":
            merge_json(value, message)
        elif (name, value) not in _CONNECT_PARAMETERS:
            _set(fields, message.DESCRIPTOR, name.split("."), value, name)
    return _merge(fields, message)


def _merge(fields: dict[str, Any], message: Message) -> Message:
    try:
        return json_format.ParseDict(fields, message)
    except (json_format.ParseError, OverflowError) as error:
        explanation = " ".join(str(error)[:600].split()).rstrip(".")
        raise InvalidArgument(f"The request is no {message.DESCRIPTOR.name}. {explanation}.") from None


def _set(fields: dict[str, Any], message: Any, path: list[str], value: str, parameter: str) -> None:
    """`message` is the descriptor of what `fields` are to fill."""
    name, *rest = path
    field = message.fields_by_name.get(name) or message.fields_by_camelcase_name.get(name)
    if field is None:
        known = ", ".join(message.fields_by_name) or "none"
        raise InvalidArgument(f"The parameter {parameter[:80]!r} names no field. A {message.name} has {known}.")
    name = field.name
    if rest and field.message_type and field.message_type.GetOptions().map_entry:
        fields, field, (name, *rest) = fields.setdefault(name, {}), field.message_type.fields_by_name["value"], rest
    nested = field.message_type and not field.message_type.full_name.startswith("google.")
    if bool(rest) != bool(nested) or (nested and field.is_repeated):
        raise InvalidArgument(f"The parameter {parameter[:80]!r} is no single value. Give it as JSON, in `message`.")
    if nested:
        _set(fields.setdefault(name, {}), field.message_type, rest, value, parameter)
    elif field.is_repeated:
        fields.setdefault(name, []).append(value)
    elif name in fields:
        raise InvalidArgument(f"The parameter {parameter[:80]!r} is given twice.")
    else:
        flags = {"true": True, "false": False} if field.type == FieldDescriptor.TYPE_BOOL else {}
        fields[name] = flags.get(value, value)
