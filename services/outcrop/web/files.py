"""The page's files. All but the page itself lie under their joint digest, so that browsers keep them for good."""

import hashlib
from pathlib import Path

from starlette.responses import Response

from outcrop.errors import NotFound

_FOLDER = Path(__file__).with_name("static")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FOR_GOOD, _NOT_KEPT = {"cache-control": "max-age=31536000, immutable"}, {"cache-control": "no-cache"}


class Files:
    def __init__(self) -> None:
        paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
        self._files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
        self._version = hashlib.sha256(b"".join(self._files.values())).hexdigest()[:12]
        # Named in the page, the modules are fetched together, and not each after the one that imports it.
        modules = (f'<link rel="modulepreload" href="VERSION/{name}">' for name in self._files if name.endswith(".js"))
        page = (_FOLDER / "index.html").read_text("utf-8").replace("<!-- MODULES -->", "\n    ".join(modules))
        self._page = page.replace("VERSION/", f"{self._version}/")

    def response(self, path: str) -> Response:
        if path == "/":
            return Response(self._page, headers=_NOT_KEPT, media_type="text/html")
        version, _, name = path[1:].partition("/")
        if name not in self._files:
            raise NotFound("There is nothing here. A call's path is like /outcrop.v1.SearchService/Search.")
        # During an upgrade, the page may have come from a gateway of another version.
        headers = _FOR_GOOD if version == self._version else _NOT_KEPT
        return Response(self._files[name], headers=headers, media_type=_TYPES[Path(name).suffix])
