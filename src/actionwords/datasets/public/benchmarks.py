"""The public data sets: their download addresses, and readers of their labels and splits.

A reader looks files up by name alone, so the files may lie in any layout of folders.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.public.fetch import Mirror
from actionwords.errors import InputError

Files = Mapping[str, Path]

HMDB = "https://huggingface.co/datasets/Serrelab/hmdb51/resolve/main"
UCF, KTH = "https://www.crcv.ucf.edu/data", "https://www.csc.kth.se/cvap/actions"
UCF_CLIP = r"v_([A-Za-z]+)_(g\d\d)_c\d\d\.avi"
UCF101_CLIPS, UCF50_CLIPS = 13_320, 6618
HOLLYWOOD = (
    "AnswerPhone",
    "DriveCar",
    "Eat",
    "FightPerson",
    "GetOutCar",
    "HandShake",
    "HugPerson",
    "Kiss",
    "Run",
    "SitDown",
    "SitUp",
    "StandUp",
)
KTH_ACTIONS = ("walking", "jogging", "running", "boxing", "handwaving", "handclapping")
JHMDB, UT = "https://files.is.tue.mpg.de/jhmdb", "https://cvrc.ece.utexas.edu/SDHA2010/videos"
UT_CLIP = r"\d+_(\d+)_([0-5])\.avi"
UT_ACTIONS = ("shake hands", "hug", "kick", "point", "punch", "push")
KTH_TESTED = (2, 3, 5, 6, 7, 8, 9, 10, 22)


@dataclass(frozen=True)
class Part:
    """One download of a public data set, such as its videos or its lists of splits.

    Attributes:
        pattern: a regular expression for file names that show that this part is already present.
        mirrors: the addresses from which the part can be downloaded.
    """

    pattern: str
    mirrors: Sequence[Mirror]


@dataclass(frozen=True)
class Benchmark:
    """The description of a public data set: what to download, and how to read it.

    Attributes:
        read: a function that lists all videos that the data set should have. A video whose file is
            missing gets its bare name as its path.
        least: the number of videos there must be, so that incomplete lists are noticed.
        exact: whether the videos are officially listed. If not, `least` is only the number that the
            papers report, and an archive may hold a few more or fewer.
    """

    parts: Mapping[str, Part]
    read: Callable[[Files], Iterator[Video]]
    least: int
    multi_label: bool = False
    exact: bool = True


def _video(
    files: Files, name: str, labels: list[str], group: str | None, roles: list[str]
) -> Video:
    return Video(name, str(files.get(name, name)), labels, group, roles)


def _lines(files: Files, name: str) -> Iterator[list[str]]:
    if name not in files:
        raise InputError(
            f"The official list {name} is missing. Put the data set's lists of splits in the "
            "folder given as its `path`."
        )
    return filter(None, map(str.split, files[name].read_text(errors="replace").splitlines()))


def _hmdb(files: Files) -> Iterator[Video]:
    """List the clips of HMDB51 or J-HMDB, with their labels and their use in the three splits.

    A clip's name begins with the name of the video that it was cut from, which is its group (a set
    of related clips).
    """
    for label in sorted(
        {m[1] for name in files if (m := re.fullmatch(r"(.+)_test_split\d\.txt", name))}
    ):
        roles: dict[str, list[str]] = defaultdict(lambda: [""] * 3)
        for split in range(3):
            for name, role in _lines(files, f"{label}_test_split{split + 1}.txt"):
                roles[name][split] = ("", "train", "test")[int(role)]
        for name in roles:
            source = re.sub(rf"_{re.escape(label)}(_[a-z0-9]+){{5}}_\d+\.avi$", "", name)
            yield _video(files, name, [label], source, roles[name])


def _ucf101(files: Files) -> Iterator[Video]:
    """List the clips of UCF101, whose labels, groups and splits all follow from the file names.

    A group is the clips that were cut from one longer video. The official lists are only used to
    tell which names there should be.
    """
    names = [name for name in files if re.fullmatch(UCF_CLIP, name)]
    if len(names) != UCF101_CLIPS or "trainlist01.txt" in files:
        lines = [*_lines(files, "trainlist01.txt"), *_lines(files, "testlist01.txt")]
        names = [Path(line[0]).name for line in lines]
    # Case is ignored, because HandStand and Handstand both occur.
    by_lower_name = {name.lower(): path for name, path in files.items()}
    for name in names:
        _, label, group, _ = name.replace("HandStand", "Handstand").split("_")
        roles = ["test" if (int(group[1:]) - 1) // 7 == split else "train" for split in range(3)]
        yield Video(
            name, str(by_lower_name.get(name.lower(), name)), [label], f"{label}/{group}", roles
        )


def _ucf50(files: Files) -> Iterator[Video]:
    """List the clips of UCF50, with the labels and groups that their file names give.

    Each class has 25 numbered groups of related clips. UCF50 has no official list of its clips, so
    single missing files cannot be noticed. If a class has no clip at all of some group, that
    group's first clip is listed anyway, so that it is later reported as missing.
    """
    seen = set()
    for name, path in files.items():
        if (match := re.fullmatch(UCF_CLIP, name)) and match[2] <= "g25":
            # The folder Billiards holds v_Billards; a flat copy has only the names to go by.
            own_folder = path.parent.name[:4].lower() == match[1][:4].lower()
            seen.add((label := path.parent.name if own_folder else match[1], match[2]))
            yield _video(files, name, [label], match[2], [])
    for label, group in sorted(
        set(product({label for label, _ in seen}, (f"g{i:02}" for i in range(1, 26)))) - seen
    ):
        yield _video(files, f"v_{label}_{group}_c01.avi", [label], group, [])


def _hollywood2(files: Files) -> Iterator[Video]:
    """List the clips of Hollywood2, each with all the labels that the official lists give it."""
    for role in ("train", "test"):
        labels: dict[str, list[str]] = defaultdict(list)
        for label in HOLLYWOOD:
            for name, sign in _lines(files, f"{label}_{role}.txt"):
                labels[name] += [label] * (sign == "1")
        yield from (_video(files, f"{name}.avi", labels[name], None, [role]) for name in labels)


def _kth(files: Files) -> Iterator[Video]:
    """List the clips of KTH, each of which is a range of frames within a longer file.

    The people whom KTH's paper sets aside for validation are used for training.
    """
    for name, *words in _lines(files, "00sequences.txt"):
        if match := re.fullmatch(r"(person(\d\d))_(\w+)_d\d", name):
            role, file = "test" if int(match[2]) in KTH_TESTED else "train", f"{name}_uncomp.avi"
            for first, last in re.findall(r"(\d+)-(\d+)", " ".join(words)):
                path = str(files.get(file, file))
                yield Video(
                    f"{name}:{first}-{last}",
                    path,
                    [match[3]],
                    match[1],
                    [role],
                    None,
                    int(first) - 1,
                    int(last) - 1,
                )


def _ut_interaction(files: Files) -> Iterator[Video]:
    """List the clips of UT-Interaction, with the labels and groups that their file names give.

    A name holds the numbers of the clip, the sequence (the filmed scene, which is the clip's group)
    and the class. Sequences 1 to 10 are set 1.
    """
    for name in files:
        if match := re.fullmatch(UT_CLIP, name):
            group = f"set{1 + (int(match[1]) > 10)}/{int(match[1]):02}"
            yield _video(files, name, [UT_ACTIONS[int(match[2])]], group, [])


def _sha256(url: str, digest: str) -> Mirror:
    return {"url": url, "hash": f"sha256:{digest}"}


def _kth_mirrors(name: str) -> list[Mirror]:
    if name == "boxing.zip":  # the one whose hash is known
        known = "09437744bd760b3ba628d0315d12e2b6a7f86f5fbd41a316583bb4e3d5f09f20"
        return [_sha256(f"{KTH}/{name}", known)]
    return [{"url": f"{KTH}/{name}"}]


BENCHMARKS = {
    "hmdb51": Benchmark(
        {
            "videos": Part(
                r".+\.avi",
                [
                    _sha256(
                        f"{HMDB}/hmdb51_org.rar",
                        "9e714a0d8b76104d76e932764a7ca636f929fff66279cda3f2e326fa912a328e",
                    )
                ],
            ),
            "lists": Part(
                r".+_test_split\d\.txt",
                [
                    _sha256(
                        f"{HMDB}/test_train_splits.rar",
                        "229c94f845720d01eb3946d39f39292ea962d50a18136484aa47c1eba251d2b7",
                    )
                ],
            ),
        },
        _hmdb,
        6766,
    ),
    "ucf101": Benchmark(
        {
            "videos": Part(
                UCF_CLIP,
                [
                    _sha256(
                        "https://storage.googleapis.com/thumos14_files/UCF101_videos.zip",
                        "dabf56f573cd19c79e096563529fec8126a2a34e18e10c72eb621dd687532b0d",
                    ),
                    {"url": f"{UCF}/UCF101/UCF101.rar"},
                ],
            ),
            "lists": Part(
                r"trainlist01\.txt",
                [
                    _sha256(
                        f"{UCF}/UCF101/UCF101TrainTestSplits-RecognitionTask.zip",
                        "5c0d1a53b8ed364a2ac830a73f405e51bece7d98ce1254fd19ed4a36b224bd27",
                    )
                ],
            ),
        },
        _ucf101,
        UCF101_CLIPS,
    ),
    "ucf50": Benchmark(
        {"videos": Part(UCF_CLIP, [{"url": f"{UCF}/UCF50.rar"}])}, _ucf50, UCF50_CLIPS, exact=False
    ),
    "hollywood2": Benchmark(
        {
            "videos": Part(
                r"actionclip\w+\.avi",
                [
                    {
                        "url": f"{place}/Hollywood2-actions.tar.gz",
                        "hash": "md5:55948d0ef45a569a2134ea44e6f8976c",
                    }
                    for place in (
                        "ftp://ftp.irisa.fr/local/vistas/actions",
                        "http://lear.inrialpes.fr/people/marszalek/data/hollywood2",
                    )
                ],
            )
        },
        _hollywood2,
        1707,
        multi_label=True,
    ),
    "kth": Benchmark(
        {
            **{
                name: Part(rf"person\d\d_{name}_d\d_uncomp\.avi", _kth_mirrors(f"{name}.zip"))
                for name in KTH_ACTIONS
            },
            "lists": Part(r"00sequences\.txt", _kth_mirrors("00sequences.txt")),
        },
        _kth,
        2391,
    ),
    "jhmdb": Benchmark(
        {
            "videos": Part(
                r".+\.avi",
                [
                    {
                        "url": f"{JHMDB}/JHMDB_video.zip",
                        "hash": "md5:0aca5af988892c8c2afe652a30544b8c",
                    }
                ],
            ),
            "lists": Part(
                r".+_test_split\d\.txt",
                [{"url": f"{JHMDB}/splits.zip", "hash": "md5:15b9f2f7a99d63c07f3be0c9ecde43b5"}],
            ),
        },
        _hmdb,
        928,
    ),
    "ut-interaction": Benchmark(
        {
            f"set{number}": Part(
                rf"\d+_({sequences})_[0-5]\.avi",
                [{"url": f"{UT}/competition_1/ut-interaction_segmented_set{number}.zip"}],
            )
            for number, sequences in ((1, r"\d|10"), (2, "1[1-9]|20"))
        },
        _ut_interaction,
        120,
    ),
}
