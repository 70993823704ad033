"""A model as bytes: a NumPy `.npz` archive of its arrays, with one JSON entry that says how they fit together.

Nothing is pickled, and loading can build only the classes listed here.
"""

import dataclasses
import io
import json
import typing
import zipfile
from typing import Any

import numpy as np

from outcrop.classification.learning.inputs import Inputs
from outcrop.classification.learning.model import Calibration, Level, Model, Novelty
from outcrop.classification.learning.scorers import Scorer
from outcrop.errors import FailedPrecondition

FORMAT = 1
_TYPES = {part.__name__: part for part in (Model, Level, Inputs, Calibration, Novelty, *typing.get_args(Scorer))}


def dump_model(model: Model) -> bytes:
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            # Kernel machines share their examples, which are the bulk of a model.
            name = next((name for name, array in arrays.items() if array is value), f"a{len(arrays)}")
            arrays[name] = value
            return {"array": name}
        if dataclasses.is_dataclass(value):
            return {type(value).__name__: {name: encode(field) for name, field in vars(value).items()}}
        if isinstance(value, dict):
            return {"dict": {key: encode(item) for key, item in value.items()}}
        return [encode(item) for item in value] if isinstance(value, tuple) else value

    layout = json.dumps({"format": FORMAT, "model": encode(model)})
    output = io.BytesIO()
    np.savez(output, allow_pickle=False, layout=np.frombuffer(layout.encode(), np.uint8), **arrays)
    return output.getvalue()


def load_model(data: bytes) -> Model:
    def decode(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(decode(item) for item in value)
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        if tag == "array":
            return arrays[content]
        fields = {name: decode(field) for name, field in content.items()}
        return fields if tag == "dict" else _TYPES[tag](**fields)

    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        layout = json.loads(arrays["layout"].tobytes())
        if layout["format"] > FORMAT:
            raise FailedPrecondition("A newer Outcrop trained this classifier. Upgrade, or train it again.")
        return decode(layout["model"])
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise FailedPrecondition("The stored classifier is damaged. Train it again.") from error
