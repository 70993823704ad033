"""An Office file's container: a zip archive of XML parts and pictures that refer to each other."""

import posixpath
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from outcrop.documents import limits
from outcrop.errors import Cause, UnreadableFile

_BOMB_BYTES = 256 << 20
_BOMB_RATIO = 500
"""Half of the most that Deflate can do. A file of blank bitmaps stays below it."""
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Link:
    """A part's reference to another part, or to something outside the file, which is never opened."""

    kind: str
    target: str
    external: bool


class Package:
    def __init__(self, path: Path) -> None:
        try:
            self._zip = ZipFile(path)
        except _ZIP_ERRORS as error:
            raise UnreadableFile(Cause.DAMAGED, "the Office file or zip archive is cut short or damaged") from error
        # Office compares the names of parts without regard to case.
        self._parts = {unquote(part.filename).replace("\\", "/").lower(): part for part in self._zip.infolist()}
        self._packed_bytes = path.stat().st_size

    def close(self) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def check_limits(self) -> None:
        limits.check(len(self._parts), limits.MAX_PARTS, "parts")
        unpacked = sum(part.file_size for part in self._parts.values())
        limit = min(limits.MAX_UNPACKED_BYTES, max(_BOMB_BYTES, _BOMB_RATIO * self._packed_bytes))
        limits.check(unpacked, limit, "bytes when unpacked")

    def identity(self, name: str) -> object:
        """The same for two parts with the same content, without reading either."""
        part = self._parts.get(name.lower())
        return (part.CRC, part.file_size) if part else name

    def read(self, name: str, limit: int = limits.MAX_BYTES) -> bytes:
        part = self._find(name)
        limits.check(part.file_size, limit, f"bytes in its part {name}")
        try:
            with self._zip.open(part) as file:
                return file.read(part.file_size + 1)  # No more is unpacked than was declared and checked.
        except _ZIP_ERRORS as error:
            raise UnreadableFile(Cause.DAMAGED, f"its part {name} is damaged") from error

    def xml(self, name: str) -> Element:
        """A part's tree without namespaces, which differ between editions. A link's attribute begins with "r:"."""
        try:
            root = fromstring(self.read(name, limits.MAX_XML_BYTES))
        except (ParseError, LookupError, ValueError) as error:
            raise UnreadableFile(Cause.DAMAGED, f"its part {name} is not well-formed XML: {error}") from error
        for element in root.iter():
            element.tag = _short(element.tag)
            if element.attrib:
                element.attrib = {_short_attribute(key): value for key, value in element.attrib.items()}
        for alternatives in list(root.iter("AlternateContent")):
            alternatives[:] = _choose(alternatives)
        return root

    def links(self, name: str) -> dict[str, Link]:
        """What a part refers to, by id. The part "" is the package itself."""
        folder, base = posixpath.split(name)
        links_name = posixpath.join(folder, "_rels", f"{base}.rels")
        links = {}
        for link in self.xml(links_name) if links_name in self else ():
            target, external = unquote(link.get("Target", "")).replace("\\", "/"), link.get("TargetMode") == "External"
            if not external:
                target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            links[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], target, external)
        return links

    def linked(self, name: str, kind: str) -> str | None:
        """The first part of a kind, such as "styles", that a part refers to."""
        targets = (link.target for link in self.links(name).values() if link.kind == kind and not link.external)
        return next((target for target in targets if target in self), None)

    def _find(self, name: str) -> ZipInfo:
        part = self._parts.get(name.lower())
        if part is None:
            raise UnreadableFile(Cause.DAMAGED, f"its part {name} is missing")
        if part.flag_bits & 1:
            raise UnreadableFile(Cause.ENCRYPTED, "it is protected by a password; save a copy without one")
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or part.header_offset < 0:
            raise UnreadableFile(Cause.DAMAGED, f"its part {name} is not packed as Office packs it")
        return part


@lru_cache(maxsize=4096)
def _short(name: str) -> str:
    return name.rpartition("}")[2]


@lru_cache(maxsize=4096)
def _short_attribute(name: str) -> str:
    return f"r:{_short(name)}" if "/relationships}" in name else _short(name)


def _choose(alternatives: Element) -> list[Element]:
    """Of the forms in which one thing is stored, the newest, unless only the fallback has a picture of it."""
    choice, fallback = alternatives.find("Choice"), alternatives.find("Fallback")
    if choice is None or (fallback is not None and any(e.tag in ("oleObj", "model3d") for e in choice.iter())):
        choice = fallback
    return [] if choice is None else list(choice)
