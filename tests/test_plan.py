"""Which videos each result may see, and how much work there is, without running any."""

from collections import Counter
from dataclasses import replace

import pytest
from helpers import actionwords
from plans import jobs_for, plan_for, videos

from actionwords.datasets.folds import given_splits, leave_one_group_out
from actionwords.datasets.public.benchmarks import BENCHMARKS
from actionwords.datasets.selection import select
from actionwords.datasets.stamps import visible_files
from actionwords.errors import InputError
from actionwords.home import HOME
from actionwords.plan.result import upstream
from actionwords.plan.schedule import Schedule
from actionwords.study.config import read_study

SMALL = {"hmdb51": given_splits(videos(range(36), frames=50, size=(320, 240)))}


def read_by(plan, result):
    """The keys of the videos that a stage would read, found as it finds them."""
    told = (getattr(result.settings, "features", None) or result.settings).videos
    [manifest] = (m for name, m in plan.assumed.items() if plan.download(name) == told.manifest)
    shards = select(manifest, told.shards, told.part, told.folds, told.keys)
    return [video.key for each in shards.values() for video in each]


@pytest.mark.parametrize("cap", [None, 100])
@pytest.mark.parametrize("vocabulary", ["shared", "per_fold"])
@pytest.mark.parametrize("protocol", [given_splits, leave_one_group_out])
def test_nothing_that_is_fitted_sees_a_test_video_of_its_folds(protocol, vocabulary, cap):
    """The other data set holds many of the same files, as UCF101 holds UCF50's."""
    manifest = protocol(videos(range(36)))
    recipe = {"descriptors": ["hog", "lop"], "vocabulary": vocabulary, "datasets": ["ucf50"]}
    recipe["max_descriptors_per_video"] = cap
    plan = plan_for(
        {"ucf50": manifest, "ucf101": given_splits(videos(range(1, 60)))},
        experiments={"own": recipe, "foreign": {**recipe, "learned_on": "ucf101"}},
    )
    elsewhere = Counter()
    for classify in (each for each in plan.final("experiments").inputs if each.stage == "classify"):
        for served in classify.settings.folds:
            tested = {manifest.videos[i].key for f in served.folds for i in manifest.folds[f].test}
            for fitted in (r for r in upstream(served.kernels) if r.stage in ("pca", "sample")):
                seen = set(read_by(plan, fitted))
                assert seen
                assert seen.isdisjoint(tested)
                elsewhere[not seen <= manifest.distinct.keys()] += 1
    assert elsewhere[False] == 5 * elsewhere[True] > 0  # four PCAs and one of two samples


def test_a_sweeps_networks_share_one_pass_and_a_new_stride_adds_only_its_own():
    targets = {"lan": {"max_descriptors_per_video": 100}}
    plan = plan_for(SMALL, targets=targets)
    jobs = jobs_for(plan, "lan_fig3")
    passes = [job for job in jobs if job.stage == "describe"]
    assert sum(len(read_by(plan, job.results[0])) for job in passes) == 36
    assert {len(job.results) for job in passes} == {12}
    assert Counter(job.stage for job in jobs)["sample"] == 1

    strides = [*plan.study.targets["lan_fig3"].options["strides"], [8, 1]]
    longer = plan_for(SMALL, targets={**targets, "lan_fig3": {"strides": strides}})
    jobs = jobs_for(longer, "lan_fig3", after=[plan.final("lan_fig3")])
    described = [each for job in jobs if job.stage == "describe" for each in job.results]
    assert {str(r.settings.columns[0].descriptor.options) for r in described} == {
        "{'stride': (8, 1)}"
    }
    assert Counter(job.stage for job in jobs)["learn"] == 2


@pytest.mark.parametrize(("together", "networks"), [(False, 2), (True, 12)])
def test_share_passes_serves_targets_that_are_not_asked_for(together, networks):
    targets = {name: {"share_passes": together} for name in ("lan_table1", "lan_fig3")}
    targets["lan"] = {"max_descriptors_per_video": 100}
    plan, schedule = plan_for(SMALL, targets=targets), Schedule()
    schedule.add([plan.final("lan_table1")], map(plan.final, plan.study.sharing("lan_table1")))
    learned = Counter(job.stage for job in schedule.jobs.values())["learn"]
    assert learned == networks + 2 * 2  # Table 1 has two more splits


def test_the_hybrid_on_the_whole_ucf101_fits_in_memory(shared):
    lists = {path.name: path for path in visible_files(shared / "data/annotations")}
    whole = [
        replace(video, files={"": video.id}, size=(320, 240), frames=185)
        for video in BENCHMARKS["ucf101"].read(lists)
    ]
    jobs = jobs_for(plan_for({"ucf101": given_splits(whole)}), "peng_table5")
    assert Counter(job.stage for job in jobs) == {
        **{"extract": 64, "pca": 4, "codebook": 8, "encode": 64},
        **{"pool": 3, "fuse": 3, "classify": 3, "report": 1},  # six cells, with its controls
    }
    assert max(job.cost.memory for job in jobs) < 16e9


def test_identical_files_enter_a_sample_for_pca_once():
    # Videos 0 and 6 have one content, and the same role in every split.
    plan = plan_for({"hmdb51": given_splits(videos([*range(6), 0, *range(7, 36)]))})
    read = [read_by(plan, r) for r in upstream([plan.final("experiments")]) if r.stage == "pca"]
    assert {len(keys) for keys in read} == {23, 24}
    assert all(len(keys) == len(set(keys)) for keys in read)


def test_a_cells_key_depends_on_no_other_cell_nor_on_names():
    def key(name, cell, **others):
        experiments = {**others, cell: {"descriptors": ["hog", "lop"]}}
        plan = plan_for({}, datasets={name: {"format": "hmdb51"}}, experiments=experiments)
        plan.assumed[name] = SMALL["hmdb51"]
        return plan.final("experiments").settings.datasets[0].scores[-1][0].key

    assert key("a", "mine") == key("b", "yours", first={"descriptors": ["lof"], "mifs": True})


def test_seeds_share_their_extraction_and_nothing_fitted():
    once, thrice = (
        Counter(r.stage for r in upstream([plan_for(SMALL, seeds=seeds).final("experiments")]))
        for seeds in ([0], [0, 1, 2])
    )
    assert {stage: thrice[stage] / once[stage] for stage in once} == {
        **dict.fromkeys(["download", "extract", "report"], 1),
        **dict.fromkeys(["pca", "codebook", "encode", "pool", "fuse", "classify"], 3),
    }


def planned_hours_and_gigabytes(study, folder):
    text = actionwords("plan", "--configfile", HOME / f"config/{study}.yaml", cwd=folder).stdout
    [line] = (each for each in text.splitlines() if each.startswith("total"))
    return [float(each.replace(",", "")) for each in line.split()[2:4]]


@pytest.mark.slow
def test_the_studies_of_the_papers_data_keep_within_their_budgets(tmp_path):
    assert planned_hours_and_gigabytes("paper", tmp_path)[0] < 1800
    assert max(planned_hours_and_gigabytes("affordable", tmp_path)) < 400
    hours, gigabytes = planned_hours_and_gigabytes("small", tmp_path)
    assert hours < 4.5
    assert gigabytes < 30


def test_two_protocols_of_one_data_set_need_the_disk_of_one_download(tmp_path):
    study = tmp_path / "study.yaml"
    study.write_text("datasets: {jhmdb: {format: jhmdb}, jhmdb-cv: {format: jhmdb, folds: 4}}")
    text = actionwords("plan", "--configfile", study, cwd=tmp_path).stdout
    [line] = (each.split() for each in text.splitlines() if each.startswith("download"))
    # The archive has 0.19 GB, and is kept beside its unpacked copy.
    assert (line[1], line[3]) == ("2", "0.38")


def test_a_papers_targets_can_have_seeds_of_their_own():
    settings = {"datasets": {"a": {"format": "demo"}}, "seeds": [0, 1]}
    study = read_study({**settings, "targets": {"lan": {"seeds": [3]}}})
    assert [study.seeds_of(n) for n in ("experiments", "peng_fig5", "lan_table1/lop")] == [
        [0, 1],
        [0, 1],
        [3],
    ]
    with pytest.raises(InputError, match="for the whole paper"):
        read_study({**settings, "targets": {"peng_table2": {"seeds": [3]}}})


def test_a_copy_under_resources_stands_in_for_the_download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (copy := tmp_path / "resources/jhmdb/copy").mkdir(parents=True)
    study = read_study({"datasets": {name: {"format": name} for name in ("jhmdb", "kth")}})
    assert [each.source.path for each in study.datasets.values()] == [str(copy), None]
