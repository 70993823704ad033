"""What filters can test of a figure. The catalogue and the index both take it from here, so they agree.

A facet is one of BUILT_IN, `predicted.NAME`, `reader`, or a metadata field with its type: `text:basin`,
`number:year`, `time:drilled`, `flag:public`, `place:location`. One field may hold values of several types.
"""

import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time

from outcrop.v1.documents_pb2 import Document
from outcrop.v1.resources_pb2 import Figure, Value

BUILT_IN = ("kind", "subkind", "label", "predicted", "document")
EVERYONE = ""
"""The reader of a document that names none."""
_TYPES = {"text": "text", "flag": "flag", "integer": "number", "number": "number", "date": "time", "time": "time"}


@dataclass
class Facets:
    terms: list[str] = field(default_factory=list)
    numbers: dict[str, float] = field(default_factory=dict)
    """Times are seconds since 1970, in UTC."""
    places: dict[str, tuple[float, float]] = field(default_factory=dict)


def term(facet: str, value: str) -> str:
    """Field names hold no "=", so the first one ends the facet. Accents match however they were typed."""
    return f"{facet}={value if facet == 'document' else unicodedata.normalize('NFC', value)}"


def metadata_facet(name: str, value: Value) -> str:
    return f"{_TYPES.get(value.WhichOneof('kind') or '', 'place')}:{name}"


def seconds(value: Value) -> float:
    """Of a date or a time."""
    if value.HasField("date"):
        return datetime.combine(date.fromisoformat(value.date), time(), UTC).timestamp()
    return value.time.seconds + value.time.nanos / 1e9


def document_facets(document: Document) -> Facets:
    facets = Facets([term("document", document.id), *(term("reader", r) for r in document.readers or [EVERYONE])])
    for name, value in sorted(document.metadata.items()):
        facet = metadata_facet(name, value)
        match value.WhichOneof("kind"):
            case "text":
                facets.terms.append(term(facet, value.text))
            case "flag":
                facets.terms.append(term(facet, str(value.flag).lower()))
            case "integer" | "number":
                facets.numbers[facet] = float(value.integer or value.number)
            case "date" | "time":
                facets.numbers[facet] = seconds(value)
            case "location":
                facets.places[facet] = (value.location.latitude, value.location.longitude)
    return facets


def figure_facets(of_document: Facets, figure: Figure) -> Facets:
    own = [term("kind", figure.kind), *(term("label", label) for label in figure.labels)]
    if figure.subkind:
        own.append(term("subkind", figure.subkind))
    for classifier, prediction in sorted(figure.predictions.items()):
        for label in (prediction.label, *prediction.other_labels):
            own += [term("predicted", label), term(f"predicted.{classifier}", label)]
    return Facets([*of_document.terms, *dict.fromkeys(own)], of_document.numbers, of_document.places)
