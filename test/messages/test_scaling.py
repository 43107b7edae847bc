from itertools import pairwise

import cv2
import numpy as np
import pytest

from pst_tracker_ros.messages.scaling import Scaler

SHAPE = (120, 160)
RAMP = np.tile(np.linspace(0, 1, SHAPE[1]), (SHAPE[0], 1))
THERMAL = 29_300 + 600 * RAMP


def words(counts, noise=0.0, seed=0):
    return np.round(counts + np.random.default_rng(seed).normal(0, noise, SHAPE)).astype(np.uint16)


def scaled(*images):
    scaler = Scaler()
    return [scaler.loader(image.view)().astype(int) for image in images]


def with_hot_object(rows, frame=0):
    image = words(THERMAL)
    image[:rows] = 33_000
    image[0, 0] = frame  # or the picture would be a frozen one
    return image


@pytest.mark.parametrize(("low", "high"), [(0, 1023), (0, 4095), (0, 65535), (7000, 8500), (29_300, 29_810)])
def test_any_range_fills_the_grey_scale_in_proportion(low, high):
    (grey,) = scaled(words(low + (high - low) * RAMP))
    assert np.ptp(grey) > 210
    np.testing.assert_allclose(grey, grey.min() + np.ptp(grey) * RAMP, atol=1)


def test_colours_share_one_mapping_and_the_result_is_read_only():
    counts = words(4095 * RAMP)
    image = Scaler().loader(np.dstack([counts, counts // 2, counts // 4]).view)()
    assert (image.dtype, image.flags.writeable) == (np.uint8, False)
    np.testing.assert_allclose(image, image[..., :1] / [1, 2, 4], atol=1)


def test_eight_bits_are_left_alone():
    image = np.full(SHAPE, 7, np.uint8)
    assert Scaler().loader(lambda: image)() is image


def test_hot_and_dead_pixels_saturate_and_change_no_other():
    faulty, draw = words(THERMAL), np.random.default_rng(0).random(SHAPE)
    hot, dead = draw < 0.003, draw > 0.997
    faulty[hot], faulty[dead] = 65535, 0
    (clean,), (grey,) = scaled(words(THERMAL)), scaled(faulty)
    assert (set(grey[hot]), set(grey[dead])) == ({255}, {0})
    assert np.abs(grey - clean)[~hot & ~dead].max() <= 2


def test_a_small_and_very_hot_object_leaves_the_scene_its_contrast():
    image = words(THERMAL)
    image[:6] = 60_000
    assert np.ptp(scaled(image)[0][6:]) > 40


def test_a_steady_scene_keeps_its_mapping():
    frames = [words(THERMAL, 3, seed) for seed in range(10)]
    for frame in frames:
        frame[-1] = words(THERMAL)[-1]
    assert len({grey[-1].tobytes() for grey in scaled(*frames)}) == 1


def test_a_hot_object_comes_and_goes_with_no_jump_in_brightness():
    rows = [0] + [40] * 250 + [0] * 150
    greys = scaled(*(with_hot_object(count, frame) for frame, count in enumerate(rows)))
    steps = [np.abs(after - before)[40:].max() for before, after in pairwise(greys)]
    assert max(steps) <= 3  # 2, and rounding
    assert greys[1][20, 20] == 255 > greys[250][20, 20]
    assert np.abs(greys[-1] - greys[0]).max() <= 13


@pytest.mark.parametrize(("level", "noise", "unit"), [(64, 1, 1), (64, 3, 1), (29_300, 8, 1), (64, 3, 16)])
def test_the_noise_behind_a_lens_cap_is_not_stretched(level, noise, unit):
    frames = [words(level, noise, seed) * unit for seed in range(3)]
    assert max(grey.std() for grey in scaled(*frames)) < 2.5


def test_nor_is_a_mosaics():
    assert scaled(cv2.cvtColor(words(64, 3) * 16, cv2.COLOR_BayerBG2BGR))[0].std() < 2.5


@pytest.mark.parametrize("before", [words(64, 2), words(65535 * RAMP), words(20_000 + 600 * RAMP)])
def test_a_picture_that_would_be_lost_is_scaled_afresh_at_once(before):
    np.testing.assert_array_equal(scaled(before, words(THERMAL))[1], scaled(words(THERMAL))[0])


def test_a_frozen_picture_stays_the_same_while_the_mapping_is_under_way():
    _, first, second = scaled(with_hot_object(0), with_hot_object(40), with_hot_object(40))
    np.testing.assert_array_equal(first, second)


def test_a_frame_decoded_late_or_again_has_the_brightness_of_its_time():
    frames = [with_hot_object(40 * (frame > 0), frame) for frame in range(60)]
    expected, scaler, loaders = scaled(*frames), Scaler(), []
    for number, frame in enumerate(frames):
        loaders.append(scaler.loader(frame.view))
        if number != 10:
            loaders[-1]()
    assert np.abs(expected[10] - expected[-1]).max() > 50
    assert np.abs(loaders[10]() - expected[10]).max() <= 3
    np.testing.assert_array_equal(loaders[5](), expected[5])
    assert np.abs(loaders[-1]() - expected[-1]).max() <= 1
