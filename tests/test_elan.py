"""Reading and writing ELAN's files."""

import shutil
from xml.etree import ElementTree

import pytest
from annotated import bouts, read, spans

from actionwords.datasets.formats.elan import as_elan
from actionwords.datasets.own.events import WHOLE
from actionwords.errors import AnnotationWarning, InputError

PARENT = """<TIER TIER_ID="meal"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2"/>
</ANNOTATION></TIER>"""


def eaf(folder, tiers=PARENT, origin=0):
    (folder / "a.mp4").touch()
    (file := folder / "a.eaf").write_text(
        f"""<ANNOTATION_DOCUMENT><HEADER>
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/lab/a.mp4" TIME_ORIGIN="{origin}"/></HEADER>
        <TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1000"/>
        <TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="7000"/></TIME_ORDER>
        {tiers}</ANNOTATION_DOCUMENT>"""
    )
    return file


def dependent_tier(name, parent_id, *values):
    annotations = "".join(
        f"""<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{value}" ANNOTATION_REF="{parent_id}">
        <ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"""
        for value in values
    )
    return f'<TIER TIER_ID="{name}" PARENT_REF="meal">{annotations}</TIER>'


def detected(folder):
    """Give the XML that `detect --elan` writes for one bout of `dig`, and its two tiers."""
    (video := folder / "a.mp4").touch()
    root = ElementTree.fromstring(as_elan(video, folder, ["dig", "rear"], [("dig", 1, 2)]))
    return root, *root.findall("TIER")


def saved(root, folder):
    (file := folder / "a.eaf").write_bytes(ElementTree.tostring(root))
    return file


def test_what_we_write_is_read_back(tmp_path):
    (video := tmp_path / "a #1 50%.mp4").touch()
    found = [("<b> & c", 0.5, 1.25), ("走", 1, 3)]
    (folder := tmp_path / "out").mkdir()
    (folder / "a.eaf").write_bytes(as_elan(video, folder, ["<b> & c", "none", "走"], found))
    assert bouts(folder, format="elan") == {video.name: found}


def test_detections_in_videos_of_one_name_are_distinct_recordings(tmp_path):
    (found := tmp_path / "found").mkdir()
    for number in (1, 2):
        (video := tmp_path / f"mouse{number}/video.mp4").parent.mkdir()
        video.touch()
        content = as_elan(video, found, ["dig"], [("dig", number, 5)])
        (found / f"{number}-video.eaf").write_bytes(content)
    assert [(video.id, video.group, spans(video)) for video in read(found)] == [
        ("mouse1/video.mp4", "1-video.eaf", [("dig", 1, 5)]),
        ("mouse2/video.mp4", "2-video.eaf", [("dig", 2, 5)]),
    ]


def test_a_detected_bout_that_is_dragged_to_another_tier_takes_its_class(tmp_path):
    root, dig, rear = detected(tmp_path)
    rear.append(dig[0])
    dig.remove(dig[0])
    assert bouts(saved(root, tmp_path)) == {"a.mp4": [("rear", 1, 2)]}

    # Version 0.3.0 also wrote the class as the value, and named the tiers' type "bout".
    rear.find(".//ANNOTATION_VALUE").text = "dig"
    for tier in (dig, rear):
        tier.set("LINGUISTIC_TYPE_REF", "bout")
    with pytest.warns(AnnotationWarning, match="says 'dig', but is read as .*'rear'"):
        assert bouts(saved(root, tmp_path)) == {"a.mp4": [("rear", 1, 2)]}


def test_a_value_that_is_typed_into_a_detected_bout_is_its_class(tmp_path):
    root, dig, _ = detected(tmp_path)
    dig.find(".//ANNOTATION_VALUE").text = "rear"
    assert bouts(saved(root, tmp_path)) == {"a.mp4": [("rear", 1, 2)]}


def test_parts_of_a_symbolic_subdivision_have_no_times(tmp_path):
    tiers = dependent_tier("steps", "a1", "reach", "chew") + dependent_tier("hand", "reach", "left")
    file = eaf(tmp_path, PARENT + tiers + dependent_tier("food", "a1", "nut"))
    assert bouts(file) == {"a.mp4": [("meal", 1, 7)]}
    assert bouts(file, tiers=["food"]) == {"a.mp4": [("nut", 1, 7)]}
    for tier in ("steps", "hand"):
        with pytest.raises(InputError, match=f"1 of the tier '{tier}': .*symbolic subdivision"):
            bouts(file, tiers=[tier])


def test_an_annotation_needs_an_id_only_if_another_refers_to_it(tmp_path):
    tiers = PARENT.replace('ANNOTATION_ID="a1"', "") + dependent_tier("food", "a1", "nut")
    file = eaf(tmp_path, tiers)
    assert bouts(file) == {"a.mp4": [("meal", 1, 7)]}
    with pytest.raises(InputError, match="no annotation with times has that id"):
        bouts(file, tiers=["food"])
    with pytest.raises(InputError, match="no annotation with times has that id"):
        bouts(eaf(tmp_path, dependent_tier("loop", "self", "self")), tiers=["loop"])
    with pytest.raises(InputError, match="lacks the attribute 'TIME_SLOT_REF2'"):
        bouts(eaf(tmp_path, PARENT.replace('TIME_SLOT_REF2="t2"', "")))


def test_time_before_a_videos_origin_is_unknown(tmp_path):
    [video] = read(eaf(tmp_path, origin=30_000))
    assert (video.partial, spans(video)) == (True, [("", 30, WHOLE), ("meal", 31, 37)])


def test_files_of_one_name_each_take_the_video_beside_them(tmp_path):
    folders = [tmp_path / "mouse1", tmp_path / "mouse2"]
    for folder in folders:
        folder.mkdir()
    files = [eaf(folder) for folder in folders]
    for videos in (read(*files), read(tmp_path, format="elan")):
        assert [video.path for video in videos] == [str(folder / "a.mp4") for folder in folders]
        assert [video.group for video in videos] == ["mouse1/a.eaf", "mouse2/a.eaf"]


def test_a_file_that_elan_wrote(shared, tmp_path):
    file = shutil.copyfile(shared / "data/exports/elan.eaf", tmp_path / "elan.eaf")
    (tmp_path / "mine").mkdir()
    for name in ("video_01.mp4", "video_02.mp4"):
        (tmp_path / "mine" / name).touch()
    words = [("I", 0.49, 1.59), ("like", 2.01, 3.67), ("cats", 4.37, 5.98)]
    assert bouts(file) == {"mine/video_01.mp4": words, "mine/video_02.mp4": words}
    assert bouts(file, tiers=["pos"])["mine/video_01.mp4"][1] == ("verb", 2.01, 3.67)
    assert len({video.group for video in read(file)}) == 1
