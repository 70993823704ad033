"""The other encoders, each beside its own fp32 graph on ONNX Runtime."""

from functools import partial

import numpy as np

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import interleaved, table
from benchmarks.speed.windows import batched, fidelity
from outcrop import settings
from outcrop.extraction.engine import Engine
from outcrop.extraction.text import TextEncoder

SUBJECTS = ("a geological map", "a seismic section", "the well log", "a thin section of sandstone", "a bar chart")
DETAILS = ("", "with faults", "of the 7-BR-12 well at 2,400 m", "showing the porosity against depth in the north basin")


def measure(inputs: Inputs) -> str:
    engine, windows, rows = Engine(settings.threads(), "cpu"), inputs.windows(48), []
    texts = [f"{subject} {detail}" for subject in SUBJECTS for detail in DETAILS]

    def compare(title: str, chosen: str, runs: list, given: object, timed: int) -> None:
        exact, reduced = (run(given) for run in runs)
        slow, fast = interleaved({str(n): partial(run, given[:timed]) for n, run in enumerate(runs)}, 3).values()
        rows.append((title, chosen, f"{timed / fast:.0f}", f"{slow / fast:.1f}x", fidelity(reduced, exact)))

    def of_texts(precision: str, words: list[str]) -> np.ndarray:
        encoder = encoders[precision]
        encoder.embed.cache_clear()
        return np.array([encoder.embed(text) for text in words])

    for model in ("dinov2", "densenet121"):
        exact, chosen = (engine.network(model, precision) for precision in ("fp32", "auto"))
        runs = [batched(exact), batched(chosen)]
        compare(f"`{model}`", f"{chosen.precision} on {chosen.runtime}", runs, windows, 8 * settings.threads())
    encoders = {p: TextEncoder("clip", partial(engine.tower, precision=p)) for p in ("fp32", "auto")}
    chosen = engine.tower("clip", "text", "auto")
    runs = [partial(of_texts, precision) for precision in encoders]
    compare("`clip`'s text, on one core", f"{chosen.precision} on {chosen.runtime}", runs, texts, len(texts))
    return table(("Encoder", "Runs as", "Windows or texts a second", "Against fp32", "Cosine, mean / least"), rows)
