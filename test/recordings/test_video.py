import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
from recording_samples import picture, write_video
from video_samples import KEY_EVERY, encode, number_of

from pst_tracker_ros import InputError
from pst_tracker_ros.recordings.recording import open_recording
from pst_tracker_ros.recordings.video.writer import VideoWriter


def timing(recording):
    return [(frame.index, frame.stamp, number_of(frame)) for frame in recording.frames()]


def without_packet(path, lost):
    with av.open(str(path)) as container:
        start, end = [packet.pos for packet in container.demux(video=0)][lost : lost + 2]
    content = path.read_bytes()
    path.write_bytes(content[:start] + bytes(end - start) + content[end:])
    return path


def damage(path):
    content = bytearray(path.read_bytes())
    first, count = len(content) // 3, len(content) // 12
    content[first : first + count] = bytes(count)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((f"a.{ending}", "libx264") for ending in ("mp4", "mkv", "avi", "ts", "h264")),
        ("a.hevc", "libx265"),
        ("a.webm", "libvpx-vp9"),
    ],
)
def test_times_come_from_the_stream(tmp_path, name, codec):
    recording = open_recording(encode(tmp_path / name, range(12), codec))
    assert timing(recording) == [(n, n / 10, n) for n in range(12)]
    assert (recording.length, recording.warnings) == (12, [])


def test_fps_overrides_them_whatever_the_name(tmp_path):
    path = write_video(tmp_path / "a b.mp4", [picture(n) for n in range(6)], 25).rename(tmp_path / "é%d:.MP4")
    assert [frame.stamp for frame in open_recording(path).frames()] == [n / 25 for n in range(6)]
    assert [frame.stamp for frame in open_recording(path, rate=5).frames()] == [n / 5 for n in range(6)]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_camera_that_paused_keeps_its_times_and_skips_no_number(tmp_path, name):
    recording = open_recording(encode(tmp_path / name, [0, 1, 2, 9, 10, 12], parameters="bframes=0"))
    frames = list(recording.frames())
    assert [frame.index for frame in frames] == list(range(6))
    assert [frame.stamp for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.9, 1.0, 1.2])
    assert not recording.warnings


@pytest.mark.parametrize(
    ("name", "codec", "parameters"), [("a.mjpeg", "mjpeg", ""), ("a.hevc", "libx265", "vui-timing-info=0")]
)
def test_a_stream_with_no_rate_asks_for_one(tmp_path, name, codec, parameters):
    path = encode(tmp_path / name, range(4), codec, parameters)
    with pytest.raises(InputError, match="give their rate with --fps"):
        open_recording(path)
    assert timing(open_recording(path, rate=20)) == [(n, n / 20, n) for n in range(4)]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((f"a.{ending}", "libx264") for ending in ("mp4", "mkv", "ts", "avi")),
        ("a.avi", "mjpeg"),
        ("a.mp4", "libx265"),
    ],
)
def test_damage_costs_its_frames_and_later_ones_keep_their_numbers(tmp_path, name, codec):
    recording = open_recording(damage(encode(tmp_path / name, codec=codec)))
    frames = timing(recording)
    assert frames[:5] == [(n, n / 10, n) for n in range(5)]
    assert frames[-2 * KEY_EVERY :] == [(n, n / 10, n) for n in range(20, 40)]
    assert len(frames) < 40
    assert f"{name} is damaged: frame" in recording.warnings[0]


@pytest.mark.parametrize(("key_every", "resumed"), [(10, [20]), (250, [22, 23])])
def test_frames_built_on_a_lost_one_are_left_out_up_to_a_key_frame_or_for_a_second(
    tmp_path, key_every, resumed
):
    path = without_packet(encode(tmp_path / "a.mp4", parameters=f"bframes=0:keyint={key_every}"), 12)
    frames = [frame.index for frame in open_recording(path).frames()]
    (gap,) = np.flatnonzero(np.diff(frames) > 1)
    assert frames[gap + 1] in resumed
    assert frames[-1] == 39


@pytest.mark.parametrize(
    ("name", "codec", "lost"),
    [("a.mkv", "libx264", 0), ("a.mkv", "libx264", 4), ("a.ts", "libx264", 10), ("a.avi", "mjpeg", 0)],
)
def test_damage_near_the_start_renumbers_nothing(tmp_path, name, codec, lost):
    recording = open_recording(without_packet(encode(tmp_path / name, range(28), codec, "bframes=0"), lost))
    assert timing(recording)[-8:] == [(n, n / 10, n) for n in range(20, 28)]
    assert "is damaged: frame" in recording.warnings[0]


def test_jpegs_one_after_another_have_no_rate(tmp_path):
    (tmp_path / "a.mjpg").write_bytes(cv2.imencode(".jpg", picture(0))[1].tobytes() * 6)
    with pytest.raises(InputError, match="give their rate with --fps"):
        open_recording(tmp_path / "a.mjpg")


@pytest.mark.parametrize(("name", "times"), [("a.mp4", range(-6, 14)), ("a.flv", range(14))])
def test_a_trimmed_video_is_not_cut_short(tmp_path, name, times):
    recording = open_recording(encode(tmp_path / name, times))
    assert (len(timing(recording)), recording.length, recording.warnings) == (14, 14, [])


def test_a_bare_stream_admits_that_it_cannot_count_what_was_lost(tmp_path):
    recording = open_recording(damage(encode(tmp_path / "a.h264")))
    assert timing(recording)[-1][2] == 39
    assert "later ones are counted early" in recording.warnings[0]


def test_a_video_cut_short_gives_its_first_frames_and_a_warning(tmp_path):
    path = write_video(tmp_path / "cut.avi", [picture(n) for n in range(40)], codec="MJPG")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    recording = open_recording(path)
    assert 15 <= len(list(recording.frames())) <= 21
    assert "cut short" in recording.warnings[0]


def test_a_video_that_was_filmed_on_its_side_is_set_upright(tmp_path):
    path = encode(tmp_path / "a.mp4", range(1))
    content = path.read_bytes()
    matrix = content.index(b"tkhd") + 44
    quarter = np.array([0, 2**16, 0, -(2**16), 0, 0, 0, 0, 2**30], ">i4").tobytes()
    path.write_bytes(content[:matrix] + quarter + content[matrix + 36 :])
    image = next(open_recording(path).frames()).image
    assert image.shape == (128, 96, 3)
    assert image[:, -28:].std() < 2 < image[:, :28].std()


@pytest.mark.parametrize(
    "content",
    [b"", b"not a video", b"YUV4MPEG2 W16000 H16000 F10:1 C420\nFRAME\n"],
    ids=["empty", "text", "huge"],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, content):
    (tmp_path / "a.y4m").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.y4m.* limit (is|of) 40 megapixels"):
        open_recording(tmp_path / "a.y4m")


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "h264"), ("a.avi", "h264"), ("a.mkv", "h264"), ("a.webm", "vp9")]
)
def test_a_written_video_loses_no_frame_edge_or_colour(tmp_path, name, codec):
    with VideoWriter(tmp_path / name, 30000 / 1001) as video:
        for size in [(65, 49), (65, 49), (32, 24)]:
            video.write(np.full((*size[::-1], 3), (40, 100, 220), np.uint8))
    recording = open_recording(tmp_path / name)
    images = np.array([frame.image for frame in recording.frames()])
    assert images.shape == (3, 50, 66, 3)
    np.testing.assert_allclose(images.mean(axis=(0, 1, 2)), (40, 100, 220), atol=4)
    assert (recording.rate, recording.warnings) == (pytest.approx(29.97, abs=0.001), [])
    with av.open(str(tmp_path / name)) as container:
        decoder = container.streams.video[0].codec_context
        assert (decoder.name, decoder.pix_fmt) == (codec, "yuv420p")


def test_without_pyav_only_video_is_refused(tmp_path):
    code = "import sys; sys.modules['av'] = None; from pst_tracker_ros.cli.main import main; main()"
    command = [sys.executable, "-c", code, "track", encode(tmp_path / "a.mp4", range(2)), "--box", "1,1,9,9"]
    refusal = subprocess.run(command, capture_output=True, text=True).stderr
    assert refusal.startswith("error: video needs the Python package av")
