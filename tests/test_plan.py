"""Which videos each job may see, and how much work there is, without running any."""

from collections import Counter
from dataclasses import replace

import pytest
from plans import plan_for, videos

from actionwords.datasets.benchmarks import BENCHMARKS
from actionwords.datasets.folds import given_splits, leave_one_group_out
from actionwords.datasets.stamps import visible_files
from actionwords.study.job import upstream


def seen(job):
    """The keys of the videos that shaped a fitted job's output."""
    if job.stage == "sample":
        return set(job.context["videos"])
    own = {key for source in job.context.get("sources", ()) for key in source["videos"]}
    columns = job.settings.get("channel", {}).get("columns", ())
    passes = [
        *(each.settings for each in job.inputs),
        *(s.get("arguments", {}) for s in job.context.get("sources", ())),
    ]
    models = {
        each["descriptors"][c]["model"]
        for each in passes
        for c in columns
        if c in each.get("descriptors", ())
    }
    fitted = (
        [each for each in upstream(job.inputs) if each.output in models]
        if job.stage == "pca"
        else job.inputs
    )
    return own.union(*map(seen, fitted))


@pytest.mark.parametrize("cap", [None, 100])
@pytest.mark.parametrize("vocabulary", ["shared", "per_fold"])
@pytest.mark.parametrize("protocol", [given_splits, leave_one_group_out])
def test_nothing_that_is_fitted_sees_a_test_video_of_its_folds(protocol, vocabulary, cap):
    """The other data set holds many of the same files, as UCF101 holds UCF50's."""
    manifest = protocol(videos(range(36)))
    recipe = {
        "descriptors": ["hog", "lop"],
        "vocabulary": vocabulary,
        "max_descriptors_per_video": cap,
        "datasets": ["ucf50"],
    }
    experiments = {"own": recipe, "foreign": {**recipe, "learned_on": "ucf101"}}
    plan = plan_for(
        {"ucf50": manifest, "ucf101": given_splits(videos(range(1, 60)))}, experiments=experiments
    )
    checked = Counter()
    for classify in plan.final("experiments").inputs:
        for fuse, served in zip(classify.inputs, classify.settings["vocabularies"], strict=True):
            tested = {
                manifest.videos[i].key
                for fold in served["folds"]
                for i in manifest.folds[fold].test
            }
            [pool] = fuse.inputs
            used = {
                job.settings["tasks"][c["task"]]["codebook"]
                for c in pool.settings["channels"].values()
                for job in pool.inputs
                if job.output in c["files"]
            }
            for codebook in (job for job in upstream([pool]) if job.output in used):
                assert seen(codebook)
                assert seen(codebook).isdisjoint(tested)
                checked[seen(codebook) <= {video.key for video in manifest.videos}] += 1
    assert checked[True] == 3 * checked[False] > 0  # one channel in four was learned elsewhere


def test_a_sweeps_networks_share_one_pass():
    targets = {"lan": {"max_descriptors_per_video": 100}}
    plan = plan_for({"hmdb51": given_splits(videos(range(36)))}, targets=targets)
    jobs = list(upstream(plan.final("lan_fig3").inputs))
    passes = [job for job in jobs if job.stage == "describe"]
    assert sum(len(job.context["videos"]) for job in passes) == 36
    assert {len(job.settings["descriptors"]) for job in passes} == {12}
    assert Counter(job.stage for job in jobs)["sample"] == 1


def test_the_hybrid_on_the_whole_ucf101_fits_in_memory(shared):
    lists = {path.name: path for path in visible_files(shared / "data/annotations")}
    whole = [
        replace(video, files={"": video.id}, size=(320, 240))
        for video in BENCHMARKS["ucf101"].read(lists)
    ]
    jobs = list(upstream(plan_for({"ucf101": given_splits(whole)}).final("peng_table5").inputs))
    assert Counter(job.stage for job in jobs) == {
        "extract": 64,
        "pca": 4,
        "codebook": 8,
        "encode": 64,
        "pool": 1,
        "fuse": 1,
        "classify": 1,
    }
    assert max(job.memory for job in jobs) < 16e9


def test_a_sample_for_pca_applies_only_its_own_network():
    plan = plan_for({"hmdb51": given_splits(videos(range(36)))})
    jobs = upstream(plan.final("lan_fig3").inputs)
    jobs = [job for job in jobs if job.stage == "pca" and "shape" not in job.name]
    assert len(jobs) == 12
    for job in jobs:
        computed = job.context["sources"][0]["arguments"]["descriptors"]
        assert list(computed) == job.settings["channel"]["columns"]


def test_identical_files_enter_a_sample_for_pca_once():
    # Videos 0 and 6 have one content, and the same role in every split.
    plan = plan_for({"hmdb51": given_splits(videos([*range(6), 0, *range(7, 36)]))})
    jobs = [job for job in upstream(plan.final("experiments").inputs) if job.stage == "pca"]
    read = [[key for each in job.context["sources"] for key in each["videos"]] for job in jobs]
    assert {len(keys) for keys in read} == {23, 24}
    assert all(len(keys) == len(set(keys)) for keys in read)
