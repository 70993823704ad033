"""Feeds one image encoder through the batcher, and spares it the windows that are blank."""

import functools
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from outcrop.extraction.batcher import Batcher
from outcrop.extraction.network import Network, Windows
from outcrop.serving.metrics import BATCH_SIZE, stage
from outcrop.vectors import Floats

_KEPT_BLANKS = 256


class Runner:
    def __init__(self, model: str, network: Network, batcher: Batcher) -> None:
        self._model, self._network, self._batcher = model, network, batcher
        self._vectors, self._maps = (functools.partial(self._run, output) for output in ("vectors", "maps"))
        self._blanks: dict[tuple, Floats] = {}
        self.window_seconds = 0.005
        """A running mean, over all lanes together."""

    def start(self, windows: Windows, *, bulk: bool, wanted: Callable[[], bool]) -> Callable[[], Floats]:
        """Returns a function that waits for the vectors. A window of one colour is computed once, and then recalled."""
        blanks = [_blank(view) for view in windows.views()]
        known = {blank: self._blanks[blank] for blank in blanks if blank in self._blanks}
        firsts = {blank or number: number for number, blank in enumerate(blanks) if blank not in known}
        numbers = np.array(list(firsts.values()), int)
        submit = functools.partial(self._batcher.submit, self._vectors, self._network.batch, bulk=bulk, wanted=wanted)
        job = submit(windows[numbers]) if firsts else None

        def wait() -> Floats:
            found = known | dict(zip(firsts, job.result() if job else (), strict=True))
            for key in firsts:
                if isinstance(key, tuple) and len(self._blanks) < _KEPT_BLANKS:
                    self._blanks[key] = found[key].copy()
            return np.stack([found[blank or number] for number, blank in enumerate(blanks)])

        return wait

    def last_map(self, pixels: NDArray[np.uint8], *, bulk: bool, wanted: Callable[[], bool]) -> Floats:
        job = self._batcher.submit(self._maps, self._network.batch, Windows.whole(pixels), bulk=bulk, wanted=wanted)
        return job.result()[0]

    def _run(self, output: str, parts: list[Windows]) -> Floats:
        count, started = sum(map(len, parts)), time.perf_counter()
        BATCH_SIZE.labels(self._model).observe(count)
        with stage("infer"):
            result = self._network.of_windows(parts, output)
        seconds = (time.perf_counter() - started) / count / self._batcher.lanes
        # A pause, or the compiling of a graph, must not pass for the model's pace.
        self.window_seconds += 0.1 * (min(seconds, 3 * self.window_seconds) - self.window_seconds)
        return result


def _blank(window: NDArray[np.uint8]) -> tuple | None:
    """The size and colour of a window that has only one."""
    colour = window[0, 0]
    if (window[::37, ::37] == colour).all() and (window[0] == colour).all() and (window == window[0]).all():
        return *window.shape, *colour.tolist()
    return None
