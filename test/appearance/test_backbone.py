"""The trunks, their export, and where their weights come from."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file, save_file

from pst_tracker_ros import Config, ConfigError, Tracker, TrackerError, WeightsError
from pst_tracker_ros.appearance import backbone
from pst_tracker_ros.appearance.backbone import Backbone, load_backbone, torch_network, window_side
from pst_tracker_ros.appearance.weights import PUBLISHED, fetch_weights, weights_folder
from pst_tracker_ros.appearance.window import Windows
from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.geometry.picture import Picture

torch = pytest.importorskip("torch", reason="needs PyTorch, which `make test` installs")

CHANNELS = {"mobilenetv3": 40, "resnet18": 128}
RELEASED = {
    "mobilenetv3": [7.5957, 2.2863, -3.51, -5.8696, -1.2501, 4.9887],
    "resnet18": [0.1739, 0.1145, 0.0245, 0.7285, 0.1329, 0.0176],
}
"""The first channels' means on seeded noise, from PyTorch's own export of torch.nn modules."""

WITHOUT_NETWORK = """
import sys
events = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and events.append(event))
import numpy as np
from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.appearance.weights import fetch_weights

config = Config(weights=sys.argv[1])
fetch_weights(config)
tracker, image = Tracker(config), np.random.default_rng(0).integers(0, 250, (120, 160, 3), np.uint8)
tracker.update(image, 0, [Detection((50, 40, 40, 40))])
(track,) = tracker.update(image + 1, 0.1)
print(track.state, events, [name for name in ("torch", "onnx", "rclpy") if name in sys.modules])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The published weights, with no export yet."""
    folder = tmp_path_factory.mktemp("weights")
    for name in CHANNELS:
        shutil.copy(fetch_weights(Config(backbone=name, device="cuda")).with_suffix(".safetensors"), folder)
    return folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A mirror on loopback. Gives the path at which it looks for the default backbone."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    source = PUBLISHED["mobilenetv3"]
    file = tmp_path / "hub" / source.repository / "resolve" / source.revision / "model.safetensors"
    file.parent.mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield file
        server.shutdown()


def windows(frames, cells):
    side = window_side(cells)
    return np.array([cv2.resize(frame.image[60:, 300:600], (side, side)) for frame in frames[::3]])


def follow(config, frames):
    """The last frame's boxes, from the first frame's detections."""
    tracker = Tracker(config)
    for frame in frames:
        tracks = tracker.update(frame.image, frame.stamp, None if frame.stamp else frame.detections(0.9, 20))
    assert {track.state for track in tracks} == {"tracking"}
    assert not tracker.counts
    return np.array([track.box for track in tracks])


def python(script, *arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG", "ORT"))}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, env=environment | variables, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("name", CHANNELS)
@pytest.mark.parametrize("cells", [9, 16])
def test_the_export_gives_what_pytorch_gives(folder, frames, name, cells):
    config, given = Config(backbone=name, weights=folder), windows(frames, cells)
    together = Backbone(torch_network(config, "cpu"), len(given)).features(given)
    one_by_one = load_backbone(config).features(given)
    assert together.shape == (len(given), cells, cells, CHANNELS[name])
    assert np.abs(one_by_one - together).max() < 1e-3 * together.std()


@pytest.mark.parametrize(("name", "expected"), RELEASED.items())
def test_the_export_gives_what_that_of_the_first_release_gives(folder, name, expected):
    window = np.random.default_rng(0).integers(0, 256, (33, 33, 3), np.uint8)
    (features,) = load_backbone(Config(backbone=name, weights=folder)).features(window[None])
    assert features.mean((0, 1))[:6] == pytest.approx(expected, abs=1e-3)


def test_the_batched_path_gives_the_same_boxes(folder, frames, monkeypatch):
    batches = []

    def on_the_cpu(config, device):
        network = torch_network(config, "cpu")
        return lambda pictures: batches.append(len(pictures)) or network(pictures)

    monkeypatch.setattr(backbone, "torch_network", on_the_cpu)
    # One step: a tie between candidates that falls the other way grows from then on.
    one_by_one, batched = (
        follow(Config(weights=folder, device=name), frames[:2]) for name in ("cpu", "cuda")
    )
    assert max(batches) == len(batched) > 1
    assert overlap(batched, one_by_one).min() > 0.95


def test_cuda_without_a_device_is_an_error_and_not_a_silent_cpu(folder, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ConfigError, match="no CUDA device"):
        Tracker(Config(weights=folder, device="cuda"))


def test_the_network_is_given_rgb_from_0_to_1():
    bgr, grey = np.full((9, 9, 3), (0, 51, 255), np.uint8), np.full((9, 9), 51, np.uint8)
    window = Windows(np.array([[0.0, 0, 9, 9]]), np.ones((1, 2)), 2)
    cuts = np.concatenate([window.cut(Picture(image)) for image in (bgr, grey)])
    features = Backbone(lambda pictures: pictures[..., ::8, ::8]).features(cuts)
    assert features[:, 0, 0] == pytest.approx(np.array([[1, 0.2, 0], [0.2, 0.2, 0.2]]))


def test_the_pretrained_map_moves_by_one_cell_for_eight_pixels(frames):
    side, image = window_side(16), frames[0].image
    here, there = load_backbone(Config()).features(
        np.array([image[90:, x:][:side, :side] for x in (450, 458)])
    )
    misses = [np.abs(here[3:-3, 3 + shift : shift - 3] - there[3:-3, 3:-3]).mean() for shift in (0, 1, 2)]
    assert misses[1] < 0.3 * min(misses[0], misses[2])


def test_after_the_export_nothing_needs_pytorch_or_the_network(weights, tmp_path):
    (home := tmp_path / "home").mkdir()
    shutil.copy(weights, tmp_path)
    done = python(WITHOUT_NETWORK, tmp_path, HOME=str(home))
    assert done.stdout == "tracking [] []\n", done.stderr
    assert not list(home.iterdir()), "ONNX Runtime's telemetry leaves a device id here"


def fetch_without_pytorch(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from pst_tracker_ros.cli.main import main; main()"
    return python(script, "fetch-weights", "--weights", tmp_path / "vehicle")


def test_fetch_weights_takes_the_hubs_file_and_exports_it(folder, hub, tmp_path):
    shutil.copy(folder / "mobilenetv3.safetensors", hub)
    done = fetch_without_pytorch(tmp_path)
    assert done.returncode == 0, done.stderr
    files = sorted(path.name for path in (tmp_path / "vehicle").iterdir())
    assert files == ["mobilenetv3.onnx", "mobilenetv3.safetensors"]


def test_a_download_with_another_checksum_is_not_kept(folder, hub, tmp_path):
    weights = load_file(folder / "mobilenetv3.safetensors")
    save_file(weights | {"bn1.bias": weights["bn1.bias"] + 1}, hub)
    with pytest.raises(WeightsError, match="SHA-256"):
        fetch_weights(Config(weights=tmp_path / "vehicle"))
    assert not (tmp_path / "vehicle").exists()


@pytest.mark.usefixtures("hub")
def test_a_download_that_fails_says_where_to_put_the_file(tmp_path):
    done = fetch_without_pytorch(tmp_path)
    assert done.returncode != 0
    assert "vehicle/mobilenetv3.safetensors" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("missing", "device", "words"),
    [("torch", "cuda", "needs PyTorch"), ("onnxruntime", "cpu", "package onnxruntime")],
)
def test_a_missing_library_is_named(monkeypatch, missing, device, words):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(TrackerError, match=words):
        Tracker(Config(device=device))


def test_the_export_is_made_once(folder):
    made = fetch_weights(Config(weights=folder)).stat().st_mtime_ns
    Tracker(Config(weights=folder))
    assert fetch_weights(Config(weights=folder)).stat().st_mtime_ns == made


def test_the_setting_outranks_the_variable_and_that_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("PST_TRACKER_WEIGHTS", raising=False)
    assert weights_folder(Config()) == tmp_path / "pst_tracker_ros"
    monkeypatch.setenv("PST_TRACKER_WEIGHTS", str(tmp_path / "variable"))
    assert weights_folder(Config()) == tmp_path / "variable"
    assert weights_folder(Config(weights=tmp_path / "setting")) == tmp_path / "setting"


@pytest.mark.parametrize(("name", "option"), [("mobilenetv3", ""), ("resnet18", " --backbone resnet18")])
def test_missing_weights_name_the_command_that_fetches_them(tmp_path, name, option):
    with pytest.raises(
        WeightsError, match=re.escape(f"`pst-tracker fetch-weights{option} --weights '{tmp_path}'`")
    ):
        Tracker(Config(backbone=name, weights=tmp_path))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", ["truncated", "another network", "truncated export"])
def test_weights_that_do_not_fit_are_an_error_and_never_random(folder, weights, tmp_path, damage):
    source, name, length = {
        "truncated": (folder / "mobilenetv3.safetensors", "mobilenetv3.safetensors", 5000),
        "another network": (folder / "resnet18.safetensors", "mobilenetv3.safetensors", None),
        "truncated export": (weights, "mobilenetv3.onnx", 5000),
    }[damage]
    (tmp_path / name).write_bytes(source.read_bytes()[:length])
    with pytest.raises(WeightsError, match=r"delete it and run"):
        Tracker(Config(weights=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == [name]


def own_trunk(path, *, stride=8, channels=24, side=None, last="Relu"):
    """One convolution with random filters, which are wider than its stride so that it skips no pixel."""
    third = 3 if stride < 9 else 5
    filters = np.random.default_rng(0).normal(size=(channels, 3, 3, 3)).repeat(third, 2).repeat(third, 3)
    filters -= filters.mean((1, 2, 3), keepdims=True)
    graph = helper.make_graph(
        [
            helper.make_node(
                "Conv", ["image", "filters"], ["sums"], strides=[stride] * 2, pads=[3 * third // 2] * 4
            ),
            helper.make_node(last, ["sums"], ["map"]),
        ],
        "trunk",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, side, side])],
        [helper.make_tensor_value_info("map", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(filters.astype(np.float32), "filters")],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), str(path))
    return path


@pytest.mark.parametrize(("stride", "channels"), [(8, 24), (4, 24), (12, 512)])
def test_a_users_own_trunk_of_any_stride_and_width_tracks(tmp_path, frames, stride, channels):
    path = own_trunk(tmp_path / "own.onnx", stride=stride, channels=channels)
    config = Config(backbone=path, weights=tmp_path / "nothing")
    assert fetch_weights(config) == path
    truth = np.array([item.box for item in frames[-1].objects])
    assert overlap(follow(config, frames)[:, None], truth).max(1).min() > 0.6


@pytest.mark.parametrize(
    ("options", "words"),
    [({"side": 107}, "any height"), ({"last": "Flatten"}, "must give a map"), (None, "does not exist")],
)
def test_a_trunk_that_cannot_serve_says_why(tmp_path, options, words):
    path = own_trunk(tmp_path / "own.onnx", **options) if options else tmp_path / "own.onnx"
    with pytest.raises(WeightsError, match=words):
        Tracker(Config(backbone=path))
