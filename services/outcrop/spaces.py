"""A space is a recipe from image to vector, written as text: `clip`, `dinov2@1,2,3`, `clip@1@stride=0.1`."""

import math
import re
from dataclasses import dataclass, replace

from outcrop.errors import FailedPrecondition, InvalidArgument

DEFAULT_SPACE = "clip"
DEFAULT_SCALES = (1.0, 2.0)
MAX_SCALE = 8
_LAYOUTS = ("grid", "cross", "centre", "whole")
_POOLINGS = ("mean", "raw-mean", "median")
_MODEL = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}|timm:\w[\w.-]{0,99}|open_clip:\w[\w.-]{0,63}/\w[\w-]{0,63}", re.ASCII)


class WeightsChanged(FailedPrecondition):
    """A space no longer gives the vectors that a collection holds."""

    def __init__(self, space: str) -> None:
        super().__init__(
            f"The collection was indexed with other weights than {space} has now, and their vectors cannot be "
            "compared. Run `outcrop reindex` to embed it again, or put the earlier weights back."
        )


@dataclass(frozen=True)
class Space:
    """A backbone, the windows that it sees and how their vectors are pooled."""

    model: str
    scales: tuple[float, ...] = DEFAULT_SCALES
    """At scale N, the image's short side is N windows long."""
    stride: float | None = None
    """As a fraction of a window. None takes the fewest evenly spaced windows that cover the image."""
    layout: str = "grid"
    """`cross` shifts a tiling along one axis at a time; `centre` is one crop; `whole` is the uncut image."""
    pooling: str = "mean"
    """`mean` and `median` pool unit vectors; `raw-mean` pools them as the backbone gives them."""

    def __str__(self) -> str:
        options = [self.model]
        if self.layout in ("centre", "whole"):
            options.append(self.layout)
        elif self.scales != DEFAULT_SCALES:
            options.append(",".join(f"{scale:g}" for scale in self.scales))
        if self.stride is not None:
            options.append(f"stride={self.stride:g}")
        if self.layout == "cross":
            options.append("cross")
        if self.pooling != "mean":
            options.append(f"pooling={self.pooling}")
        return "@".join(options)

    @property
    def short_side(self) -> int | None:
        """The short side, in pixels, at which an image holds all that 224 px windows can see of it."""
        return None if self.layout == "whole" else math.ceil(224 * max(self.scales))


def parse_space(text: str) -> Space:
    """Reads `MODEL[@OPTION]...`. Of two options that disagree, the later holds."""
    model, *options = (text.strip() or DEFAULT_SPACE).split("@")
    if not _MODEL.fullmatch(model):
        raise InvalidArgument(
            f"{model[:80]!r} is no model name. Use clip, dinov2, densenet121, resnext101, timm:NAME, "
            "open_clip:NAME/WEIGHTS, or a name given to `outcrop models add`."
        )
    space = Space(model)
    for option in options:
        name, _, value = option.rpartition("=")
        if not name and value.replace("center", "centre") in _LAYOUTS:
            space = replace(space, layout=value.replace("center", "centre"))
        elif name == "pooling":
            if value not in _POOLINGS:
                raise InvalidArgument(f"The pooling is {value!r}; it must be one of {', '.join(_POOLINGS)}.")
            space = replace(space, pooling=value)
        elif name == "stride":
            space = replace(space, stride=_number("stride", value, 0.005, 1))
        elif name == "scales" or (not name and value[:1].isdigit()):
            space = replace(space, scales=tuple(sorted({_number("scale", v, 1, MAX_SCALE) for v in value.split(",")})))
        else:
            raise InvalidArgument(
                f"The space {text[:200]!r} has an unknown option, {option[:80]!r}. "
                "The options are scales such as 1,2,3, stride=F, pooling=P, cross, centre and whole."
            )
    if space.layout in ("centre", "whole"):
        return replace(space, scales=(1.0,), stride=None)
    if space.layout == "cross" and space.stride is None:
        raise InvalidArgument("The option `cross` shifts windows by a stride: give one, such as stride=0.01.")
    return space


def _number(name: str, text: str, least: float, most: float) -> float:
    try:
        if least <= (value := float(f"{float(text):g}")) <= most:
            return value
    except ValueError:
        pass
    raise InvalidArgument(f"The {name} is {text[:40]!r}; it must be a number from {least:g} to {most:g}.")
