"""The spaces that are fitted on a collection, written as text: `grains@subspace=x10m`, `words@pyramid=2`."""

from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, ClassVar

from outcrop.errors import InvalidArgument
from outcrop.spaces import parse_space
from outcrop.v1.resources_pb2 import Figure

SUBSPACES = ("x42", "x2", "x10m", "x10cv", "x10r", "x10s")
SCRATCH = "scratch"
SURF_NOTICE = "SURF is patented. Check that you may use it; SIFT, the default, is free."
MAX_DIMENSION = 65_535
"""The longest vector that Qdrant indexes."""


def _option(default: Any, *others: str, numbers: range = range(0), raw: bool = False) -> Any:
    """An option takes the named values, or whole numbers. With `raw`, it changes the raw features too."""
    names = [value for value in (default, *others) if isinstance(value, str)]
    return field(default=default, metadata={"names": names, "numbers": numbers, "raw": raw})


@dataclass(frozen=True)
class _Options:
    name: ClassVar[str]
    most_images: ClassVar[int]
    """A version is fitted on a sample of at most this many, which bounds its time and memory."""
    short_side: ClassVar[int | None] = 512
    """The short side at which an image holds all that the space sees of it. None is its full size."""
    only: str = _option("all")
    """The one kind of figure that a collection describes in this space."""

    def covers(self, figure: Figure) -> bool:
        return self.only in ("all", figure.kind, figure.subkind)

    def __str__(self) -> str:
        return self._text(fields(self))

    @property
    def raw_name(self) -> str:
        """Spaces with the same one share their raw features."""
        return self._text(tuple(option for option in fields(self) if option.metadata["raw"]))

    @property
    def uses_labels(self) -> bool:
        return False

    def _text(self, options: tuple[Field, ...]) -> str:
        changed = [f"{o.name}={getattr(self, o.name)}" for o in options if getattr(self, o.name) != o.default]
        return "@".join([self.name, *changed])


@dataclass(frozen=True)
class Grains(_Options):
    name: ClassVar[str] = "grains"
    most_images: ClassVar[int] = 10_000
    short_side: ClassVar[int | None] = None
    superpixels: int | str = _option("adaptive", numbers=range(4, 100_001), raw=True)
    elbow: str = _option("fixed", "stable", raw=True)
    colours: int = _option(16, numbers=range(2, 65), raw=True)
    cluster: str = _option("image", "mosaic", raw=True)
    cleanup: str = _option("on", "off", raw=True)
    statistics: str = _option("log", "plain")
    subspace: str = _option(*SUBSPACES)

    @property
    def dimension(self) -> int:
        return {"x42": 44, "x2": 3, "x10m": 12}.get(self.subspace, 11)


@dataclass(frozen=True)
class Words(_Options):
    name: ClassVar[str] = "words"
    most_images: ClassVar[int] = 1500
    features: str = _option("dense-sift", "sift", "surf", raw=True)
    size: int = _option(750, numbers=range(2, 4097))
    pyramid: int = _option(0, numbers=range(4))
    histogram: str = _option("root", "plain")

    @property
    def dimension(self) -> int:
        return self.size * _cells(self.pyramid) + 1


@dataclass(frozen=True)
class ConvWords(_Options):
    name: ClassVar[str] = "conv-words"
    most_images: ClassVar[int] = 4000
    backbone: str = _option("densenet121", SCRATCH, raw=True)
    enhance: str = _option("auto", "on", "off", raw=True)
    dictionary: str = _option("learned", "k-means")
    size: int = _option(1024, numbers=range(2, 4097))
    pyramid: int = _option(1, numbers=range(4))
    epochs: int = _option(20, numbers=range(1, 10_001))

    @property
    def dimension(self) -> int:
        return (self.size + 1) // 2 * _cells(self.pyramid) + 1

    @property
    def uses_labels(self) -> bool:
        return self.dictionary == "learned" or self.backbone == SCRATCH

    @property
    def enhances(self) -> bool:
        """A pretrained network expects pictures like those it was trained on, so `auto` leaves them alone."""
        return self.backbone == SCRATCH if self.enhance == "auto" else self.enhance == "on"


FittedSpace = Grains | Words | ConvWords
_SPACES: dict[str, FittedSpace] = {space.name: space for space in (Grains(), Words(), ConvWords())}


def is_fitted(text: str) -> bool:
    """Whether the text names a space of the descriptors service, not a backbone."""
    return text.strip().partition("@")[0] in _SPACES


def canonical(text: str) -> str:
    """The one spelling of any space."""
    return str(parse_fitted_space(text) if is_fitted(text) else parse_space(text))


def parse_fitted_space(text: str) -> FittedSpace:
    """Reads `NAME[@OPTION=VALUE]...`. A value that only one option takes may stand alone, as in `grains@x10m`."""
    name, *written = text.strip().split("@")
    if name not in _SPACES:
        raise InvalidArgument(f"{name[:80]!r} is not one of the spaces {', '.join(_SPACES)}.")
    space = _SPACES[name]
    options = {option.name: option for option in fields(space)}
    for part in written:
        key, _, value = (piece.strip() for piece in part.rpartition("="))
        key = key.lower() or next((o.name for o in options.values() if value.lower() in o.metadata["names"]), "")
        if key not in options:
            raise InvalidArgument(
                f"The space {name} has no option {part[:80]!r}. Its options, each written as @OPTION=VALUE, "
                f"are {', '.join(options)}."
            )
        space = replace(space, **{key: _value(options[key], value)})
    if space.dimension > MAX_DIMENSION:
        raise InvalidArgument(
            f"A vector of {space} would have {space.dimension:,} values, and the limit is {MAX_DIMENSION:,}. "
            "Take fewer words or a lower pyramid."
        )
    return space


def _cells(levels: int) -> int:
    return sum(4**level for level in range(levels + 1))


def _value(option: Field, text: str) -> Any:
    names, numbers = option.metadata["names"], option.metadata["numbers"]
    if text.lower() in names:
        return text.lower()
    if option.name == "backbone" and text:
        return parse_space(text).model
    if option.name == "only" and 0 < len(text) <= 200:
        return text
    if text.isascii() and text.isdecimal() and len(text) < 10 and int(text) in numbers:
        return int(text)
    allowed = [*names, f"a whole number from {numbers[0]} to {numbers[-1]}"] if numbers else names
    raise InvalidArgument(f"The option {option.name} is {text[:40]!r}; it must be {' or '.join(allowed)}.")
