import pytest

from pst_tracker_ros import Config, InputError
from pst_tracker_ros.evaluation import Gate, OpenCvPeer, evaluate
from pst_tracker_ros.evaluation.lineup import line_up


@pytest.mark.parametrize(
    ("text", "gate"),
    [
        ("hota=70", Gate("hota", 70)),
        (" HOTA@3 = 65.5% ", Gate("hota", 65.5, 3)),
        ("overlap=60%", Gate("overlap", 0.6)),
        ("mota=-5", Gate("mota", -5)),
    ],
)
def test_a_gate_as_people_type_it(text, gate):
    assert Gate.parse(text, floor=True) == gate


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hota", "METRIC=VALUE"),
        ("hota=nan", "METRIC=VALUE"),
        ("hotta=70", "knows overlap"),
        ("hota=0.7", "in per cent: write 70"),
        ("overlap=60", "could never pass"),
        ("id-switches=5", "goes with --fail-over"),
    ],
)
def test_a_gate_that_would_mislead_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Gate.parse(text, floor=True)


def test_a_gate_judges_our_trackers_and_fails_on_what_was_not_measured(clips):
    result = evaluate(clips / "clip0", {"pst": Config(), "mil": OpenCvPeer("mil")})
    overlap, error = (result.figures("pst")[name] for name in ("overlap", "centre_error"))
    assert not Gate("overlap", overlap).breaches(result)
    assert not Gate("centre_error", error).breaches(result)
    assert [line[:15] for line in Gate("overlap", 1).breaches(result)] == ["pst: overlap is"]
    assert "over" in Gate("centre_error", error / 2).breaches(result)[0]
    assert "not measured" in Gate("hota", 10).breaches(result)[0]


def test_each_rival_starts_from_the_users_own_settings(tmp_path):
    (tmp_path / "other.yaml").write_text("start_score: 0.5\n")
    others = ["DLR", "csrt", "classes=car,van threads=2", str(tmp_path / "other.yaml")]
    assert list(line_up(None, ["seed=4"], others).values()) == [
        Config(seed=4),
        Config(seed=4, method="dlr"),
        OpenCvPeer("csrt"),
        Config(seed=4, classes=("car", "van"), threads=2),
        Config(seed=4, start_score=0.5),
    ]
    with pytest.raises(InputError, match="one of pst, "):
        line_up(None, [], ["goturn"])
