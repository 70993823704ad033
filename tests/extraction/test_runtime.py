"""The exported CLIP, in each precision."""

import builtins
import importlib.util
import io
import logging
import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from skimage import data

from outcrop import settings
from outcrop.errors import FailedPrecondition
from outcrop.extraction.cuda_runtime import DeviceNetwork
from outcrop.extraction.engine import Engine
from outcrop.extraction.network import Windows
from outcrop.extraction.onnx_runtime import CPU, OnnxNetwork
from outcrop.extraction.probing import Probes
from outcrop.extraction.runtime import load_network
from outcrop.images.decode import decode
from outcrop.serving.metrics import BATCH_SIZE
from outcrop.spaces import parse_space
from outcrop.vectors import unit
from tests.support import as_file, cosine, outcrop, picture

no_gpu = pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is installed"
)

with_openvino = pytest.mark.skipif(not importlib.util.find_spec("openvino"), reason="OpenVINO is not installed")


@pytest.fixture(scope="module")
def engine(clip):
    engine = Engine(2, "cpu")
    yield engine
    engine.close()


@pytest.fixture(scope="module")
def open_clip_model():
    open_clip = pytest.importorskip("open_clip")
    model, _, prepare = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", "openai")
    return model.eval().requires_grad_(False), prepare, open_clip.get_tokenizer("ViT-B-32")


@pytest.mark.slow
@pytest.mark.parametrize(("precision", "least"), [("fp32", 0.9995), ("fp16", 0.999), ("int8", 0.99)])
def test_images_agree_with_open_clip_from_resizing_on(engine, open_clip_model, precision, least):
    from PIL import Image

    model, prepare, _ = open_clip_model
    for pixels in (data.rocket(), data.chelsea(), data.hubble_deep_field()):
        [ours] = engine.embed_image(pixels, parse_space("clip@centre"), precision=precision)
        assert cosine(ours.vector, model.encode_image(prepare(Image.fromarray(pixels))[None])) > least


@pytest.mark.slow
@pytest.mark.parametrize(("precision", "least"), [("fp32", 0.99999), ("int8", 0.99)])
def test_texts_agree_with_open_clip(engine, open_clip_model, precision, least):
    model, _, tokenize = open_clip_model
    for text in ("Geological MAP", "the well's 7-BR-12 log, 2,400 m", "a map of São Paulo", "the rock " * 100):
        assert cosine(engine.embed_text(text, "clip", precision), model.encode_text(tokenize([text]))) > least


@pytest.mark.parametrize("runtime", ["chosen", "ONNX Runtime"])
def test_a_vector_does_not_depend_on_its_batch(engine, clip, runtime):
    network = engine.network("clip") if runtime == "chosen" else OnnxNetwork(clip / "image-int8.onnx", "int8")
    assert Probes(clip, "image").least_cosine(network) > 0.995
    windows = np.stack([picture(seed) for seed in range(17)])
    together = network(windows)
    for part in (slice(2, 3), slice(0, 3), slice(9, 16), slice(16, 17)):
        np.testing.assert_allclose(network(windows[part]), together[part], atol=1e-5)


@with_openvino
@pytest.mark.slow
def test_openvino_reports_nothing_and_holds_on_a_cpu_without_vnni(clip, tmp_path):
    program = """if True:
        import pathlib, sys
        seen = []
        sys.addaudithook(lambda name, _: name.startswith(("socket.", "os.fork", "subprocess.")) and seen.append(name))
        from outcrop.extraction import openvino_runtime
        from outcrop.extraction.runtime import load_network
        openvino_runtime.has_bf16 = lambda: False  # it does not heed the cap below
        print(load_network(pathlib.Path(sys.argv[1]), "image", "cpu", "int8").runtime, seen)
        print([name for name, module in sys.modules.items() if module and "telemetry" in name])
    """
    (home := tmp_path / "home").mkdir()
    variables = os.environ | {"HOME": str(home), "OUTCROP_CACHE": str(tmp_path), "ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.check_output([sys.executable, "-c", program, clip], env=variables, text=True)
    assert printed.splitlines() == ["OpenVINO []", "[]"]
    assert not list(home.iterdir())  # where it would keep its id for this machine


@with_openvino
@pytest.mark.slow
def test_a_compiled_model_is_kept_and_a_damaged_one_is_made_again(engine, clip, tmp_path, monkeypatch):
    windows = picture(0)[None]
    expected = engine.network("clip")(windows)
    kept = next((settings.cache() / "openvino").glob("clip.image-int8.1x224.*"))
    (damaged := tmp_path / "openvino" / kept.name).parent.mkdir()
    damaged.write_bytes(b"no model")
    monkeypatch.setenv("OUTCROP_CACHE", str(tmp_path))
    for _ in range(2):
        np.testing.assert_array_equal(load_network(clip, "image", "cpu", "auto")(windows), expected)
        assert damaged.stat().st_size > 1 << 20


def test_a_large_jpeg_gives_the_vector_of_its_whole_pixels(engine):
    rough = data.immunohistochemistry()[:460] + np.random.default_rng(0).normal(0, 8, (460, 512, 3))
    file, space = as_file(rough.clip(0, 255).astype(np.uint8), "JPEG", quality=70), parse_space("clip@centre")
    [reduced], [whole] = (
        engine.embed_image(decode(file, short_side=side).pixels, space, precision="fp32") for side in (224, None)
    )
    assert cosine(reduced.vector, whole.vector) > 0.995


def test_windows_cut_on_the_device_are_those_cut_on_the_host(engine, clip):
    first = Windows(picture(0, 700, 300), np.array([(x, y, x + 224, y + 224) for x, y in ((476, 76), (100, 3))]))
    parts = [first, Windows.whole(picture(1))]
    on_device = DeviceNetwork(clip / "image-fp16.onnx", "fp16", [CPU], 224).of_windows(parts)
    np.testing.assert_allclose(on_device, engine.network("clip", "fp16").of_windows(parts), atol=1e-3)


def test_blank_windows_are_computed_once_and_count_as_before(engine):
    def computed():
        return BATCH_SIZE.labels("clip")._sum.get()

    pixels = np.full((224, 5 * 224, 3), 251, np.uint8)
    pixels[:, :224], pixels[101, 330] = picture(0), 0
    for expected in (3, 2):
        before, [scale] = computed(), engine.embed_image(pixels, parse_space("clip@1"))
        assert computed() - before == expected
        np.testing.assert_allclose(scale.windows, engine.network("clip")(np.stack(np.hsplit(pixels, 5))), atol=1e-5)


@pytest.mark.parametrize("precision", ["int8", "fp16"])
def test_white_black_and_noise_survive_reduced_precision(engine, precision):
    windows = np.random.default_rng(1).integers(0, 256, (3, 224, 224, 3), dtype=np.uint8)
    windows[0], windows[1] = 255, 0
    reduced, exact = (unit(engine.network("clip", p)(windows)) for p in (precision, "fp32"))
    assert (reduced * exact).sum(axis=1).min() > 0.99


def test_poolings_are_the_papers_and_its_authors(engine):
    pixels = picture(0, 600, 224)
    [raw], [median] = (engine.embed_image(pixels, parse_space(f"clip@1@pooling={p}")) for p in ("raw-mean", "median"))
    windows = engine.network("clip")(np.stack([pixels[:, x : x + 224] for x in (0, 188, 376)]))
    np.testing.assert_allclose(raw.vector, windows.mean(axis=0), atol=1e-5)
    np.testing.assert_allclose(median.vector, np.median(unit(windows), axis=0), atol=1e-5)


@pytest.mark.parametrize(
    ("foreign", "english"), [("carro vermelho", 0), ("mapa geológico", 1), ("Küche", 2), ("лес", 3)]
)
def test_other_languages_land_nearest_their_meaning(engine, foreign, english):
    meanings = np.array([engine.embed_text(t, "clip") for t in ("red car", "geological map", "kitchen", "forest")])
    assert (meanings @ engine.embed_text(foreign, "clip")).argmax() == english


@pytest.fixture
def faulty_int8(clip, tmp_path):
    """CLIP whose int8 graph computes something else, as on a CPU that saturates."""
    import onnx

    for name in ("image-fp32.onnx", "image-probes.npz", "manifest.json"):
        (tmp_path / name).symlink_to(clip / name)
    model = onnx.load(clip / "image-int8.onnx")
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.INT8:
            weights.raw_data = np.frombuffer(weights.raw_data, np.int8).clip(-16, 16).tobytes()
    onnx.save(model, tmp_path / "image-int8.onnx")
    return tmp_path


@pytest.mark.slow
def test_a_precision_that_fails_its_check_is_replaced_and_logged_or_refused(faulty_int8, caplog):
    with caplog.at_level(logging.WARNING):
        assert load_network(faulty_int8, "image", "cpu", "auto").precision == "fp32"
    assert "does not work in int8 on ONNX Runtime. It failed its start-up check" in caplog.text
    with pytest.raises(FailedPrecondition, match="start-up check"):
        load_network(faulty_int8, "image", "cpu", "int8")


@no_gpu
def test_cuda_that_is_asked_for_and_missing_stops_the_start(clip):
    done = outcrop("serve", "--only", "extraction", "--listen", "127.0.0.1:0", OUTCROP_DEVICE="cuda", status=1)
    assert "no CUDA support" in done.stderr


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="quotas are Linux's")
def test_a_quota_of_two_cpus_on_a_host_of_64_gives_two_threads(monkeypatch):
    quota, real_open, real_exists = "/sys/fs/cgroup/cpu.max", builtins.open, os.path.exists
    monkeypatch.delenv("OUTCROP_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or real_exists(path))
    for content, threads in (("200000 100000", 2), ("max 100000", 64)):
        fake = lambda path, *a, text=content, **k: io.StringIO(text) if path == quota else real_open(path, *a, **k)  # noqa: E731
        monkeypatch.setattr(builtins, "open", fake)
        assert settings.threads() == threads
