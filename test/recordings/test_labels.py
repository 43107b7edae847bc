import pytest
from recording_samples import read_labels

from pst_tracker_ros import InputError

CLEAN = {
    "otb": ("x,y,w,h", "11,21,30,40\n12.5,22,30,40\n"),
    "mot": (
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z",
        "1,3,11,21,30,40,1,-1,-1,-1\n2,3,12.5,22,30,40,1,-1,-1,-1\n",
    ),
    "kitti": (
        "frame,track_id,type,truncated,occluded,alpha,left,top,right,bottom,h,w,l,x,y,z,ry",
        "0,3,Car,0,1,-1.5,10,20,40,60,1.5,1.6,4.2,2,1.7,25,0.1\n1,3,Car,1,2,-1.5,11.5,21,41.5,61,1.5,1.6,4.2,2,1.7,24,0.1\n",
    ),
}
AS_SAVED = {
    "tabs": lambda header, text: text.replace(",", "\t"),
    "spaces": lambda header, text: text.replace(",", " "),
    "aligned": lambda header, text: "  " + text.replace(",", "   ").replace("\n", " \n"),
    "spaced commas": lambda header, text: text.replace(",", " ,\t"),
    "decimal commas": lambda header, text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda header, text: text.replace(",", "\t").replace(".", ","),
    "header": lambda header, text: f"{header}\n{text}",
    "title": lambda header, text: f"Drive 3, exported\n\n{header}\n{text}",
    "comment": lambda header, text: f"# by Zoë\n{text}# end\n",
    "blank lines": lambda header, text: "\n" + text.replace("\n", "\n\n,,,\n"),
    "windows": lambda header, text: "\ufeff" + text.replace("\n", "\r\n"),
    "no last newline": lambda header, text: text.strip(),
    "trailing commas": lambda header, text: text.replace("\n", ",\n"),
    "quoted": lambda header, text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "étiquettes 1.txt"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_labels(path)

    return read


@pytest.mark.parametrize("kind", CLEAN)
def test_each_format_counts_from_its_own_origin(read, kind):
    labels = read(CLEAN[kind][1])
    assert labels.format == kind
    assert [(row.frame, row.box) for row in labels.rows] == [(0, (10, 20, 30, 40)), (1, (11.5, 21, 30, 40))]


@pytest.mark.parametrize("form", AS_SAVED)
@pytest.mark.parametrize("kind", CLEAN)
def test_a_file_as_saved_reads_as_a_clean_one(read, kind, form):
    clean, saved = read(CLEAN[kind][1]), read(AS_SAVED[form](*CLEAN[kind]))
    assert [row._replace(place="") for row in saved.rows] == [row._replace(place="") for row in clean.rows]


def test_the_columns_that_scoring_needs(read):
    car = read(CLEAN["kitti"][1]).rows[1]
    assert (car.id, car.label, car.truncated, car.occluded) == (3, "Car", 1, 2)
    assert (car.depth, car.length, car.rotation_y) == (24, 4.2, 0.1)
    (found,) = read("0 -1 Car -1 -1 -10 1 2 3 4 -1 -1 -1 -1000 -1000 -1000 -10 0.25").rows
    assert (found.score, found.depth) == (0.25, None)
    (seated,) = read("1,2,1,1,5,5,0,7,0.5").rows
    assert (seated.score, seated.label, seated.visibility) == (0, "7", 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1,5,5,9,9\n\n2,1,5,five,9,9", "line 3: column 4 must be a number, not 'five'"),
        ("1,1,5,5,9,9,1\n2,1,5,5,9,", "line 2: it has 5 columns, but line 1 has 7"),
        ("1,1,5,,9,9,1", "line 1: column 4 must be a number"),
        ("l,1,5,5,9,9,1", "line 1: column 1 must be a number"),
        ("0,1,5,5,9,9", "line 1: the frame is 0, but MOTChallenge rows count frames from 1"),
        ("1.5,1,5,5,9,9", "line 1: column 1 must be a whole number"),
        ("1,2,3,4\n#DIV/0!,2,3,4", "line 2: column 1 must be a number"),
        ("1,5;2;3;4\n1.022;2;3;4", "line 2: numbers have both commas and points"),
        ("1,2,3", "line 1: it has 3 columns"),
        ("frame,id,x1,y1,x2,y2\n1,1,5,5,9,9", "line 1: column 5 is named 'x2'"),
        ("id,frame,x,y,w,h\n1,1,5,5,9,9", "line 1: column 1 is named 'id'"),
        ("1 " * 6000, "line 1: it is over 10000 characters"),
        ("some\nwords\n", "no rows of numbers"),
        ("1,1,5,5,9,9".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_file_is_named_with_its_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=rf"étiquettes 1\.txt.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("ending", "label"),
    [
        (",2", "2"),
        (",2.0,-1", "2"),
        (",2,-1,-1", "2"),
        (",traffic light,1", "traffic light"),
        (",car,-1,-1", "car"),
        (",4,0,1", "4"),
        (",0.83", ""),
        (",-1,-1,-1", ""),
        (",4,5.5,0", ""),  # MOT15's place in the world
    ],
)
def test_column_8_is_a_class_by_number_or_name(read, ending, label):
    (row,) = read(f"1,-1,1,1,5,5,0.9{ending}").rows
    assert (row.label, row.score, row.visibility) == (label, 0.9, 1)


def test_rows_that_count_from_0_need_the_option_that_the_error_names(tmp_path):
    (path := tmp_path / "det.txt").write_text("0,1,1,1,5,5\n2,1,1,1,5,5\n")
    with pytest.raises(InputError, match="give --detections-from 0"):
        read_labels(path, role="detections")
    assert [row.frame for row in read_labels(path, first_frame=0).rows] == [0, 2]


def test_a_name_with_a_space_stays_whole_between_tabs(read):
    assert read("1\t-1\t1\t1\t5\t5\t0,9\ttraffic light\t1").rows[0][3:5] == ("traffic light", 0.9)
