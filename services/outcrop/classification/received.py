"""The images of one evaluation, kept in a nameless temporary file that goes with the call."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

from outcrop.pictures.transport import read_image
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment
from outcrop.v1.resources_pb2 import Image

_THUMBNAIL_SIDE = 256


class Received:
    def __init__(self, environment: Environment, sandbox: Sandbox) -> None:
        self.threads = environment.threads
        self._sandbox = sandbox
        # In the data folder, since the system's temporary folder is often held in memory.
        self.folder = environment.derived
        self.folder.mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
        self._spans: dict[int, tuple[int, int]] = {}

    def __contains__(self, index: int) -> bool:
        return index in self._spans

    def add(self, index: int, image: Image) -> None:
        start = self._file.tell()
        self._spans[index] = self._file.write(image.SerializeToString()), start
        self._file.flush()

    def get(self, index: int) -> Image:
        return Image.FromString(os.pread(self._file.fileno(), *self._spans[index]))

    def thumbnails(self, indices: list[int]) -> list[bytes]:
        from outcrop.images.encode import thumbnail

        def make(index: int) -> bytes:
            return thumbnail(read_image(self.get(index), self._sandbox, _THUMBNAIL_SIDE), _THUMBNAIL_SIDE)

        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(make, indices))

    def close(self) -> None:
        self._file.close()
