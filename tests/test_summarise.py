"""How sheets are read, and what `summarise` makes of annotations and of the tables of `detect`."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from annotated import blank_video
from helpers import read_csv, write_csv

from actionwords.cli import main
from actionwords.commands.summarising import files
from actionwords.commands.summarising.by_condition import MEASURES, by_condition
from actionwords.commands.summarising.raster import raster
from actionwords.datasets.formats.boris.writing import NewObservation, PlayedVideo, as_boris
from actionwords.datasets.sheet import read_sheet, sessions_of
from actionwords.errors import InputError
from actionwords.summary.detected import read_detected
from actionwords.summary.measures import summary_table
from actionwords.summary.sessions import Experiment
from actionwords.video.region import Region

EVENTS = ["path", "label", "start", "end"]
PLAIN_SHEET = "path,subject,condition\nv/a.avi,007,saline\nv/b.avi,m2,high dose\n"
BUDGET = """\
path,label,count,total,share,mean,latency,observed,unfamiliar,length,note,subject,condition
../a.avi,dig,1,2,0.125,2,1,16.000,3.000,20.000,,m1,saline
../a.avi,groom,0,0,0,,,16.000,3.000,20.000,It could not reliably find it.,m1,saline
../b.avi,dig,0,0,0,,,20.000,0.000,20.000,,m2,drug
../b.avi,groom,0,0,0,,,20.000,0.000,20.000,It could not reliably find it.,m2,drug
../c.avi,dig,,,,,,,,,No results.,m3,drug
../c.avi,groom,,,,,,,,,No results.,m3,drug
"""


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(files, "_plots", lambda *_: {})


def sheet(text):
    Path("sheet.csv").write_bytes(text.encode())
    return read_sheet(Path("sheet.csv"))


def described(read):
    return [(row.path.relative_to(Path.cwd()), row.subject, row.columns) for row in read.rows]


def summarise(*arguments, columns=("subject", "label", "count", "total", "observed")):
    main(["summarise", *map(str, arguments), "-o", "out"])
    return [",".join(row[name] for name in columns) for row in read_csv("out/summary.csv")]


def detected(bouts="../a.avi,dig,1,3,0.9,\n", budget=BUDGET):
    Path("found").mkdir(exist_ok=True)
    Path("found/budget.csv").write_text(budget)
    Path("found/bouts.csv").write_text(f"path,label,start,end,probability,note\n{bouts}")
    stretches = "../a.avi,0,3,unfamiliar,unlike\n../a.avi,16,20,unobserved,black picture\n"
    Path("found/stretches.csv").write_text(f"path,start,end,status,reason\n{stretches}")
    return Path("found/bouts.csv")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffpath;subject;condition\r\nv/a.avi;007;saline\r\n;;\r\nv/b.avi;m2;high dose\r\n",
        "Cohort 3\n\nFile\tMouse ID\tCondition\nv\\a.avi\t007\tsaline\n./v/b.avi\tm2\thigh dose",
        '"","path","subject","condition"\n"1","v/a.avi","007","saline"\n"2",v/b.avi,m2,high dose',
        "CONDITION , video , Subject ,,\n saline, v/a.avi, 007,,\nhigh\xa0 dose,v/b.avi,m2\u200b,,",
        "path,subject,session,condition,left,top,width,height\n"
        "v/a.avi,007,NA,saline,NA,NA,NA,NA\nv/b.avi,m2,NA,high dose,,,,",
    ],
)
def test_a_sheet_is_read_as_people_and_spreadsheets_save_it(text):
    assert described(read := sheet(text)) == described(sheet(PLAIN_SHEET))
    assert described(read)[0] == (Path("v/a.avi"), "007", {"condition": "saline"})
    assert {(row.session, row.region) for row in read.rows} == {("", None)}


def test_a_workbook_with_regions():
    book = openpyxl.Workbook()
    for row in (["path", "rat", "left", "top", "width", "height"], ["a.avi", 12, 0, 8.0, 40, 30]):
        book.active.append(row)
    book.save("sheet.xlsx")
    [row] = read_sheet(Path("sheet.xlsx")).rows
    assert (row.subject, row.region) == ("12", Region("12", 0, 8, 40, 30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subject,condition\nm1,drug", "needs a header row with the column `path`"),
        ("path,subject", "lists no recordings"),
        ("path,subject\na.avi,m1\n,m2", "line 3: the path is empty"),
        ("path,subject\na.avi,m1\n./a.avi,m2", "line 3: .*a.avi is already listed in .*line 2"),
        ("path,subject\na.avi,m1\nb.avi,M1", "M1 and m1"),
        ("path,dose\na.avi,1\nb.avi,1.0", "1 and 1.0"),
        ("path,subject\na.avi,m1,drug", "more cells than the header"),
        ('path,subject,dose\na.avi,"m1,1\nb.avi,m2,2', "is not closed"),
        ("path,subject,Subject\na.avi,m1,m2", "two columns for `subject`"),
        ("path,session,subject\na.avi,s,m1\nb.avi,s,", "line 3: the subject is empty"),
        ("path,region\na.avi,left", "the region 'left' has no rectangle"),
        ("path,x,y,width,height\na.avi,0,0,9,9", "called `left` and `top`"),
        ("path,left,top,right,bottom\na.avi,0,0,9,9", "no column `width`"),
        ("path,subject,left,top,width,height\na.avi,m,0,0,9,9\na.avi,n,0,0,9,9", "already listed"),
        (
            "path,session,subject,region,left,top,width,height\n"
            "a.avi,s,m,1,0,0,9,9\na.avi,s,m,2,9,0,9,9",
            "filmed at the same time",
        ),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        sheet(text)


def test_sessions_of_one_name_stay_apart_by_subject_and_keep_the_sheets_order():
    read = sheet("path,session,subject\nb,day1,m1\nc,day1,m2\na,day1,m1\nd,,m1\ne,,m1")
    names = ["".join(row.path.name for row in session) for session in sessions_of(read.rows)]
    assert names == ["ba", "c", "d", "e"]


def test_a_sheets_column_cannot_replace_a_measure_and_gaps_in_it_are_named():
    read = sheet("path,subject,count,width\na.avi,m1,3,640\nb.avi,,4,640")
    assert read.rows[0].columns == {"sheet_count": "3", "sheet_width": "640"}
    assert "`subject` is empty in sheet.csv, line 3" in read.notices[-1]


def test_a_sheet_that_names_a_missing_file_or_leaves_one_out_is_refused():
    events = write_csv(
        "e.csv", [EVENTS, *([blank_video(Path(f"{n}.avi")), "dig", 1, 2] for n in "ab")]
    )
    sheet("path\na.avi\nb.avi\nc.avi")
    with pytest.raises(SystemExit, match=r"(?s)do not exist.*line 4: \S*/c.avi$"):
        summarise(events, "--sheet", "sheet.csv")
    sheet("path\na.avi")
    with pytest.raises(SystemExit, match=r"(?s)have no row in sheet.csv.*/b.avi$"):
        summarise(events, "--sheet", "sheet.csv")
    assert not Path("out").exists()


def test_all_files_of_a_summary_and_none_that_is_stale_or_corrected(monkeypatch):
    monkeypatch.setattr(files, "DPI", 30)
    events = write_csv("e.csv", [EVENTS, [blank_video(Path("a.avi")), "=dig $x", 1, 12]])
    sheet("path,subject,treatment\na.avi,@m1,-food")
    columns = ("subject", "treatment", "bin_start", "label", "count", "total")
    assert summarise(events, "--sheet", "sheet.csv", "--bin", "0:10", columns=columns) == [
        "'@m1,'-food,0.0,'=dig $x,1,9.0",
        "'@m1,'-food,10.0,'=dig $x,0,2.0",
    ]
    assert {path.stem for path in Path("out/plots").iterdir()} == {"raster", "over_time", *MEASURES}
    Path("out/transitions.csv").write_text("mine")
    monkeypatch.setattr(files, "_plots", lambda *_: {})
    assert summarise(events) == ["a.avi,'=dig $x,1,11.0,20.0"]
    assert not list(Path("out/plots").iterdir())
    assert Path("out/transitions.csv").read_text() == "mine"


def test_a_partial_annotation_observes_only_the_marked_time(no_plots):
    a, b, c = (blank_video(Path(f"{name}.avi")) for name in "abc")
    rows = [[a, "dig", 2, 4], [a, "", 0, 3], [a, "", 4, 5], [a, "", 10, 12], [b, "", 0, 8]]
    expected = ["a.avi,dig,1,2.0,7.0", "b.avi,dig,0,0.0,8.0", "c.avi,dig,,,0.0"]
    reviewed = [[*EVENTS, "reviewed"], *([*row, "drawn"] for row in rows), [c, "", "", "", ""]]
    assert summarise(write_csv("e.csv", reviewed)) == expected
    sheet("path\na.avi\nb.avi\nc.avi")
    plain = write_csv("e.csv", [EVENTS, *rows])
    assert summarise(plain, "--partial", "--sheet", "sheet.csv") == expected
    assert summarise(plain) == ["a.avi,dig,1,2.0,20.0", "b.avi,dig,0,0.0,20.0"]


def test_a_pause_in_an_annotated_video_is_unobserved_and_a_late_bout_is_refused(no_plots):
    times = np.r_[np.arange(30), 6000 + np.arange(30)] / 10
    video = blank_video(Path("pause.mkv"), times=times)
    events = write_csv("e.csv", [[*EVENTS, "mouse"], [video, "dig", 1, 602, "m1"]])
    assert summarise(events) == ["m1,dig,2,4.0,6.0"]
    with pytest.raises(SystemExit, match="line 2: it ends at 700 s"):
        summarise(write_csv("e.csv", [EVENTS, [video, "dig", 1, 700]]))


def test_the_files_of_an_observation_in_boris_are_a_session_in_their_order(no_plots):
    videos = [PlayedVideo(blank_video(Path(f"{name}.avi").absolute()), None, 20) for name in "ba"]
    observation = NewObservation("", videos, [("dig", 18, 25)], {}, "")
    Path("p.boris").write_bytes(as_boris({"day 1": observation}, ["dig"]))
    columns = ("subject", "count", "mean", "latency", "observed")
    assert summarise("p.boris", columns=columns) == ["day 1,1,7.0,18.0,40.0"]
    sheet("path,subject\na.avi,m1\nb.avi,m1")
    assert summarise("p.boris", "--sheet", "sheet.csv", columns=columns) == ["m1,1,7.0,18.0,40.0"]
    assert json.loads(Path("p.boris").read_text())["observations"]["day 1"]["events"] == [
        [18, "", "dig", "", ""],
        [25, "", "dig", "", ""],
    ]


def test_the_individuals_that_boris_tells_apart_in_one_video_are_not_merged(no_plots):
    video = PlayedVideo(blank_video(Path("a.avi").absolute()), None, 20)
    observation = NewObservation("resident", [video], [("dig", 2, 6)], {}, "")
    project = json.loads(as_boris({"day 1": observation}, ["dig"]))
    project["observations"]["day 1"]["events"] += [[t, "intruder", "dig", "", ""] for t in (2, 9)]
    Path("p.boris").write_text(json.dumps(project))
    sheet("path,subject\na.avi,pair 1")
    columns = ("subject", "actor", "count", "total", "observed")
    assert summarise("p.boris", "--sheet", "sheet.csv", columns=columns) == [
        "pair 1,intruder,1,7.0,20.0",
        "pair 1,resident,1,4.0,20.0",
    ]


def test_detected_bouts_keep_their_zeros_their_gaps_and_their_caveats(no_plots):
    columns = ("subject", "condition", "label", "count", "share", "unfamiliar", "note")
    assert summarise(detected(), columns=columns) == [
        "m1,saline,dig,1,0.125,3.0,",
        "m1,saline,groom,0,0.0,3.0,It could not reliably find it.",
        "m2,drug,dig,0,0.0,0.0,",
        "m2,drug,groom,0,0.0,0.0,It could not reliably find it.",
        "m3,drug,dig,,,,No results.",
        "m3,drug,groom,,,,No results.",
    ]
    assert summarise(detected(bouts="").parent)[:2] == ["m1,dig,0,0.0,16.0", "m1,groom,0,0.0,16.0"]


def test_corrections_of_detected_bouts_count_also_when_a_spreadsheet_saved_them(no_plots):
    detected(
        budget=BUDGET.replace(",", ";").replace("0.", "0,").replace("6.", "6,").replace("3.", "3,")
    )
    Path("found/fixed.csv").write_text("Path;Label;Start;End;Probability\n..\\b.avi;groom;1,5;4;")
    rows = summarise("found/fixed.csv")
    assert (rows[0], rows[3]) == ("m1,dig,0,0.0,16.0", "m2,groom,1,2.5,20.0")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: Path("found/budget.csv").unlink(), "budget.csv is not beside it"),
        (lambda: Path("found/stretches.csv").unlink(), "stretches.csv is missing"),
        (lambda: Path("found/budget.new.csv").touch(), "budget.new.csv is newer"),
        (
            lambda: write_csv("found/stretches.csv", [["path", "start", "end", "status"]]),
            "for 16 s",
        ),
        (lambda: detected("../z.avi,dig,1,3,,"), r"(?s)no results in budget.csv.*z.avi"),
        (lambda: detected("../a.avi,Dig,1,3,,"), "Dig and dig"),
        (lambda: detected("../a.avi,dig,1,30,,"), "line 2: it ends at 30 s"),
        (lambda: detected("").with_stem("bouts.new").touch(), "Copy their rows from"),
    ],
)
def test_detected_bouts_that_would_give_false_zeros_are_refused(spoil, message):
    bouts = detected()
    spoil()
    with pytest.raises(SystemExit, match=message):
        summarise(bouts)


def test_a_folder_of_release_030_is_summarised(no_plots):
    blank_video(Path("new/a.avi")), blank_video(Path("new/b.avi"), 10)
    old = (
        "path,label,count,total,share,mean,latency\nnew/a.avi,dig,1,2,.1,2,1\nnew/b.avi,dig,0,0,0,,"
    )
    detected("new/a.avi,dig,1.000,3.000,0.900\n", old).with_name("stretches.csv").unlink()
    assert summarise("found/bouts.csv") == ["a.avi,dig,1,2.0,20.0", "b.avi,dig,0,0.0,10.0"]


def test_plots_are_drawn_even_if_no_recording_has_results(monkeypatch):
    monkeypatch.setattr(files, "DPI", 30)
    header, *rows = BUDGET.splitlines()
    bouts = detected("", "\n".join([header, rows[-1]]))
    assert summarise(bouts, "--bin", 5) == ["m3,groom,,,0.0"]
    assert len(list(Path("out/plots").iterdir())) == 8


def test_the_plots_compare_the_chosen_column_or_else_one_with_few_values(no_plots, capsys):
    videos = [blank_video(Path(f"{number}.avi"), 3) for number in range(13)]
    events = write_csv("e.csv", [EVENTS, *([video, "dig", 1, 2] for video in videos)])
    write_csv("s.csv", [["path", "Weight", "diet"], *([v, n, n % 2] for n, v in enumerate(videos))])
    for options, column in (([], "diet"), (["--by", "weight"], "Weight")):
        summarise(events, "--sheet", "s.csv", *options)
        assert f"Plots by {column}:" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="Did you mean 'diet'"):
        summarise(events, "--sheet", "s.csv", "--by", "diets")


def test_the_plots_show_every_subject_that_has_a_value():
    experiment = Experiment(read_detected(detected()))
    table = summary_table(experiment)
    dig, groom = by_condition(table, "share", "condition").axes
    assert (dig.get_title(), groom.get_title()) == ("dig", "groom\n(not reliably detected)")
    assert dig.collections[1].get_offsets()[:, 1].tolist() == [12.5, 0]
    assert [t.get_text() for t in dig.get_xticklabels()] == ["saline\nn = 1", "drug\nn = 1 of 2"]
    [axes] = raster(experiment, "condition").axes
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["m1", "m2", "m3"]
    assert pd.unique(axes.patches[-1].get_path().vertices[:4, 0]).tolist() == [1, 3]
