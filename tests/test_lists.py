"""Manifests and folders as people have them."""

import os

import openpyxl
import pytest
from helpers import list_own
from PIL import Image

from actionwords.datasets.source import Source
from actionwords.errors import InputError

CLEAN = "path,label,group\nday 1/a.avi,NA,01\nday 1/b.avi,01,1\nç.avi,1,01\n"


def listed(folder, text, encoding="utf-8", **settings):
    (folder / "videos.csv").write_bytes(text.encode(encoding))
    videos = list_own(Source("csv", str(folder / "videos.csv"), **settings))
    return [(os.path.relpath(video.path, folder), video.labels, video.group) for video in videos]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("path,label,group", '"Path","LABEL", "Group"'),
        "My videos,,\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("\n", ",notes\n"),
        *(
            CLEAN.replace("path,label,group", header)
            for header in ("file,class,subject", "File name,Action,group", "video,behavior,animal")
        ),
        CLEAN.replace("path,label,group\n", "path,label,group,class,subject,start\n"),
        CLEAN.replace("group\n", "group,notes\n").replace("01\n", '01,"one,\ntwo, three"\n'),
        CLEAN + "./day 1/a.avi,NA,01",
    ],
)
def test_a_manifest_as_people_save_it_equals_a_clean_one(tmp_path, text):
    assert listed(tmp_path, text) == [
        ("day 1/a.avi", ["NA"], "01"),
        ("day 1/b.avi", ["01"], "1"),
        ("ç.avi", ["1"], "01"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("what,how\na.avi,x\n", "needs a header row"),
        ("file,video,label\na.avi,b.avi,x\n", "two columns for the path, 'file' and 'video'"),
        ("a.avi x s1\n", "line 1: without a header row"),
        ("a.avi,x\nb.avi,y,s1\n", "line 2: without a header row"),
        ("path,label\na.avi,Golf\nb.avi,golf\n", "(?s)only in case.*Golf and golf"),
        ("path,label,group\na.avi,x,S0\nb.avi,y,s0\n", "(?s)only in case.*S0 and s0"),
        ('path,label,notes\na.avi,x,\nb.avi,x,"odd\nc.avi,y,\n', 'line 3: a " is not closed'),
        ('path,label,notes\na.avi,x,"odd\nb.avi,y,5"\nc.avi,y,\n', 'line 2: a " is not closed'),
        pytest.param('path,label\na.avi,"x\n' + "b.avi,y\n" * 20_000, 'line 2.*"', id="long"),
        ("path,label\n", "lists no videos"),
        ("path,label,Label\na.avi,x,y\n", "two columns for the label"),
        ("path,label\na.avi,\n", "line 2: the label is empty"),
        ("path,label\na,b.avi,x\n", "line 2: more cells"),
        ("path,label,split\n\na.avi,x,tset\n", "line 3: the split is 'tset'"),
        (
            "path,label\na.avi,x\na.avi,y\n",
            "line 3: a.avi is labelled both 'x' and 'y'.*multi_label",
        ),
        ("path,label,group\na.avi,x,1\na.avi,x,2\n", "another group"),
    ],
)
def test_a_faulty_manifest_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(tmp_path, encoding):
    with pytest.raises(InputError, match="Save it as 'CSV UTF-8'"):
        listed(tmp_path, CLEAN, encoding)


def test_labels_that_look_the_same_are_the_same(tmp_path):
    found = listed(tmp_path, "path,label\na.avi,caf\xe9 run\nb.avi,cafe\u0301\xa0 run\n")
    assert [labels for _, labels, _ in found] == [["caf\xe9 run"]] * 2


def test_several_rows_give_several_labels(tmp_path):
    assert listed(tmp_path, "path,label\na.avi,y\nb.avi,\na.avi,x\n", multi_label=True) == [
        ("a.avi", ["x", "y"], None),
        ("b.avi", [], None),
    ]


def test_folders_pass_over_what_is_hidden_or_no_video(tmp_path):
    for name in (
        "walk/mouse1_a.MOV",
        "walk/day2/mouse12_b.mp4",
        "walk/._a.MOV",
        "walk/Thumbs.db",
        ".old/a.avi",
        "notes.txt",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    videos = list_own(Source("folders", str(tmp_path), group_pattern=r"^(mouse\d+)"))
    assert [(video.labels, video.group) for video in videos] == [
        (["walk"], "mouse12"),
        (["walk"], "mouse1"),
    ]
    with pytest.raises(InputError, match="finds no group in walk/"):
        list_own(Source("folders", str(tmp_path), group_pattern="^rat"))


@pytest.mark.parametrize("separator", [" ", "\t", ",", "; "])
def test_lines_of_a_path_and_a_label(tmp_path, separator):
    assert listed(tmp_path, f"day 1/a.avi{separator}0\n\nb, c.avi{separator}run\n") == [
        ("b, c.avi", ["run"], None),
        ("day 1/a.avi", ["0"], None),
    ]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet()
    for row in (["My videos"], [], ["File", "Class", "Subject"], ["a.avi", 1, "01"]):
        sheet.append(row)
    book.save(file := tmp_path / "videos.xlsx")
    [video] = list_own(Source("csv", str(file)))
    assert (video.id, video.labels, video.group) == ("a.avi", ["1"], "01")
    book.copy_worksheet(sheet)
    book.save(file)
    with pytest.raises(InputError, match="2 sheets"):
        list_own(Source("csv", str(file)))


def test_a_group_pattern_comes_before_a_subject_column(tmp_path):
    found = listed(tmp_path, "path,label,subject\nday1.avi,x,ann\n", group_pattern=r"day\d")
    assert found[0][2] == "day1"


@pytest.mark.parametrize(
    ("splits", "roles"),
    [("train val test", "train train test"), ("Training validation", "train test")],
)
def test_validation_videos_train_if_others_are_tested(tmp_path, splits, roles):
    rows = [f"{i}.avi,x,{split}\n" for i, split in enumerate(splits.split())]
    (file := tmp_path / "videos.csv").write_text("".join(["path,label,split\n", *rows]))
    assert [video.roles[0] for video in list_own(Source("csv", str(file)))] == roles.split()


def tree(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return {v.id: (*v.labels, *v.roles) for v in list_own(Source("folders", str(root)))}


@pytest.mark.parametrize(
    "expected",
    [
        {
            "train/hop/a.avi": ("hop", "train"),
            "val/run/b.avi": ("run", "train"),
            "Test/hop/day1/c.avi": ("hop", "test"),
        },
        {"hop/train/a.avi": ("hop", "train"), "hop/val/b.avi": ("hop", "test")},
        {"train/hop/a.avi": ("hop",), "train/run/b.avi": ("run",)},
        {"train/a.avi": ("train",), "bus/b.avi": ("bus",)},
    ],
)
def test_folders_for_splits_are_no_classes(tmp_path, expected):
    assert tree(tmp_path, *expected) == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["train/a.avi", "test/b.avi"], "no class's folder"),
        (["train/x/a.avi", "test/x/b.avi", "new/c.avi"], "name splits, but new"),
        (["Golf/a.avi", "golf/b.avi"], "Golf and golf"),
    ],
)
def test_an_ambiguous_tree_is_refused(tmp_path, names, message):
    with pytest.raises(InputError, match=message):
        tree(tmp_path, *names)


def test_frames_and_stacks_are_videos_but_thumbnails_are_not(tmp_path):
    videos = [f"run/clip{i}.mp4" for i in range(6)]
    pictures = [
        f"{folder}{i}.jpg"
        for folder in ("hop/a/", "run/small/clip", "run/clip0/")
        for i in range(6)
    ]
    (tmp_path / "hop").mkdir()
    page = Image.new("L", (8, 8))
    page.save(tmp_path / "hop/photo.tif")
    page.save(tmp_path / "hop/stack.tif", save_all=True, append_images=[page])
    assert list(tree(tmp_path, *videos, *pictures)) == ["hop/a", "hop/stack.tif", *videos]


@pytest.mark.parametrize(
    ("link", "target", "message"),
    [("run", "gone", "(?s)lead nowhere.*/run"), ("hop/again", "..", "hop/again leads back")],
)
def test_a_broken_or_circular_link_is_named(tmp_path, link, target, message):
    tree(tmp_path, "hop/a.avi")
    (tmp_path / link).symlink_to(target)
    with pytest.raises(InputError, match=message):
        tree(tmp_path)
