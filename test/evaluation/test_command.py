import json
import os
import shutil
import signal
import time
from html.parser import HTMLParser

import pytest

from pst_tracker_ros.evaluation import evaluate

HOSTILE = "<img src=x onerror=alert(1)> [bold] $é$ & co"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_one_command_gives_a_table_json_and_a_page_that_stands_alone(command, clips, drive, tmp_path):
    pytest.importorskip("trackeval", reason="the report needs the extra 'evaluate'")
    shutil.copytree(clips / "clip0", tmp_path / HOSTILE)
    done = command(
        *(drive, HOSTILE, "--compare", "seed=1", "--json", "a.json", "--html", "a.html"),
        *("--fail-under", "hota@3=50", "--fail-over", "id_switches=0", "--fail-over", "phantoms=0.2"),
        *("--class", "car,person", "--min-score", 0.25),
    )
    assert done.returncode == 0, done.stderr

    totals = json.loads((tmp_path / "a.json").read_text())["totals"]
    figures = {(row["tracker"], row["detect_every"]): row["figures"] for row in totals}
    assert set(figures) == {(name, every) for name in ("pst", "seed=1") for every in (1, 3, 10, None)}
    page = Page((tmp_path / "a.html").read_text(encoding="utf-8"))
    for text in (done.stdout, page.text):
        assert HOSTILE in text
        assert f"{figures['pst', 3]['hota']:.1f}" in text
        assert f"{figures['seed=1', None]['overlap']:.3f}" in text
        assert f"{figures['pst', 3]['score_gap']:.3f}" in text
    assert "under a score of 0.25" in page.text
    for heading in (
        "Success",
        "Precision",
        "HOTA against detector rate",
        "What a score is worth",
        "Error over time",
        "Time to collision",
        "detector only",
        str(drive / "det/0000.txt"),
    ):
        assert heading in page.text
    assert {address.split(";")[0] for address in page.addresses} == {"data:image/svg+xml", "data:image/jpeg"}
    assert "script" not in page.tags
    assert not list(command.cache.glob("*/unfinished/*"))


def test_a_missed_gate_fails_the_command(command, clips):
    done = command(clips / "clip0", "--fail-under", "overlap=0.999")
    assert done.returncode == 1
    assert "failed: pst: overlap is 0." in done.stderr


def test_outputs_replace_neither_inputs_nor_other_files(command, clips, tmp_path):
    labels = shutil.copytree(clips / "clip0", tmp_path / "clip") / "groundtruth_rect.txt"
    (tmp_path / "old.json").write_text("old")
    before = labels.read_text()
    assert "add --overwrite" in command("clip", "--json", "old.json").stderr
    assert "part of the input" in command("clip", "--json", labels, "--overwrite").stderr
    assert (labels.read_text(), (tmp_path / "old.json").read_text()) == (before, "old")


def test_an_interrupted_run_goes_on_and_a_bad_recording_stops_no_other(command, clips, tmp_path):
    (tmp_path / "broken.mp4").write_bytes(b"not a video")
    last = shutil.copytree(clips, tmp_path / "clips") / "clip5/img/000011.jpg"
    picture = last.rename(tmp_path / "picture")
    os.mkfifo(last)  # reading it blocks, so the run cannot end before the signal, however late that is
    arguments = "broken.mp4", "clips", "--json", "a.json"
    process = command.start(*arguments)
    while process.poll() is None and not list(command.cache.glob("*/unfinished/*/*.json")):
        time.sleep(0.005)
    process.send_signal(signal.SIGINT)
    command.finish(process)
    assert not (tmp_path / "a.json").exists()

    picture.replace(last)
    done = command(*arguments, "--jobs", 2)
    assert done.returncode == 1
    assert "going on from an earlier run" in done.stderr
    assert "error: broken" in done.stderr
    written = json.loads((tmp_path / "a.json").read_text())
    assert [failure["recording"] for failure in written["failures"]] == ["broken"]
    assert written["totals"][0]["figures"]["overlap"] == evaluate(clips).figures("pst")["overlap"]
