"""Sources of embeddings: their vectors against the literal formula, and several networks."""

import numpy as np
import pytest
from direct import Build
from helpers import film, needs_torch, recordings, tiny_network, write_csv

from actionwords import InputError, Model
from actionwords.encoding.embeddings import CentredAverage
from actionwords.encoding.normalise import Normalisation
from actionwords.features.networks.image import ImageNetwork
from actionwords.study.config import read_study

CLIPS = {"d": {"format": "csv", "path": "clips.csv", "shards": 1}}
BRIGHTNESS = """
from dataclasses import dataclass
from actionwords import Extractor

@dataclass(frozen=True)
class Brightness(Extractor):
    name, embeds, descriptors = "brightness", True, {"rows": 3}

    def stream(self, clip):
        for frame in clip:
            yield {"rows": frame[20:23].mean(axis=(1, 2))[None]}
"""


@pytest.fixture
def folder(tmp_path):
    for i in range(12):
        film(tmp_path / f"{i}.y4m", i, velocity=[(1, 0), (0, 1)][i % 2], frames=17, side=14)
    rows = [[f"{i}.y4m", i % 2, "test" if i > 7 else "train"] for i in range(12)]
    write_csv(tmp_path / "clips.csv", [["path", "label", "split"], *rows])
    return tmp_path


def write_table(folder, values):
    rows = [[f"{i}.y4m", *row] for i, row in enumerate(values)]
    write_csv(folder / "table.csv", [["path", "a", "b", "c"], *rows])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def stored(built, stage):
    [job] = [job for job in built.schedule.jobs.values() if job.stage == stage]
    return np.load(built.folder / job.output)


def test_a_window_of_embeddings_gets_the_vector_of_a_clip_with_the_same_embeddings(rng):
    embeddings, centre = np.float32(rng.normal(5, 1, (7, 4))), rng.normal(5, 1, 4)
    average = CentredAverage(centre, Normalisation(power=1))
    windows = average.vectors(average.segment_sums(embeddings, np.array([0, 5, 5, 7])))
    expected = [unit(part.mean(axis=0) - centre) for part in (embeddings[:5], embeddings[5:])]
    np.testing.assert_allclose(windows, [expected[0], np.zeros(4), expected[1]], atol=1e-6)
    np.testing.assert_allclose(average([embeddings[:2], embeddings[2:5]]), expected[0], atol=1e-6)
    assert not average([]).any()


def test_a_table_is_centred_on_training_videos_and_scores_as_vlad_with_one_word(folder, rng):
    write_table(folder, values := rng.normal(5, 1, (12, 3)))
    table = {"vectors": str(folder / "table.csv")}
    built = Build(folder, datasets=CLIPS, experiments={"e": {"channels": [table]}})
    assert not built.jobs.keys() & {"pca", "codebook", "encode"}
    np.testing.assert_allclose(stored(built, "centre")["centre"], values[:8].mean(axis=0), 1e-6)
    one_word = {"channels": [{**table, "encoder": "vlad", "words": 1}]}
    encoded = Build(folder, datasets=CLIPS, experiments={"e": one_word})
    assert encoded.jobs["codebook"] == 1
    np.testing.assert_allclose(built.scores(), encoded.scores(), atol=1e-3)
    with pytest.raises(InputError, match="are averaged"):
        sources_of(channels=[{**table, "pooling": "max"}])


def test_a_plugin_that_embeds_is_averaged_whatever_its_name(folder):
    (folder / "plugin.py").write_text(BRIGHTNESS)
    experiments = {"e": {"features": "brightness", "power": False}}
    built = Build(
        folder, "vectors/d-e", datasets=CLIPS, experiments=experiments, plugins=["plugin.py"]
    )
    source = built.plan.study.methods.make("features", "brightness", {})
    exported = np.load(built.files["vectors/d-e"])
    means = np.array([source.extract(folder / p)["rows"].mean(axis=0) for p in exported["paths"]])
    np.testing.assert_allclose(exported["vectors"], unit(means - means.mean(axis=0)), atol=0.03)


@needs_torch
def test_a_model_has_two_networks_and_finds_each_by_its_weights(folder):
    first, second = (tiny_network(folder, seed) for seed in (0, 1))
    channels = [{"network": name, "descriptors": "whole"} for name in (first, second)]
    goals = "models/d-e", "vectors/d-e"
    built = Build(folder, *goals, datasets=CLIPS, experiments={"e": {"channels": channels}})
    exported, expected = np.load(built.files["vectors/d-e"]), []
    for network in map(ImageNetwork, (first, second)):
        means = [network.extract(folder / p)["whole"].mean(0, float) for p in exported["paths"]]
        expected.append(unit(means - np.mean(means, axis=0)))
    np.testing.assert_allclose(exported["vectors"], unit(np.hstack(expected)), atol=1e-3)
    model = Model(built.files["models/d-e"], network=[second, first])
    encoded = model.encode(folder / exported["paths"][0])
    np.testing.assert_allclose(encoded, exported["vectors"][0], atol=1e-3)
    with pytest.raises(InputError, match="networks is 2: give --network for each"):
        Model(built.files["models/d-e"], network=first)


@needs_torch
def test_a_detector_has_two_networks(tmp_path):
    events = recordings(tmp_path, 2, 3)
    write_csv(tmp_path / "events.csv", [["path", "label", "start", "end"], *events])
    networks = [tiny_network(tmp_path, seed) for seed in (0, 1)]
    built = Build(
        tmp_path,
        "models/d-e",
        datasets={"d": {"format": "csv", "path": "events.csv", "shards": 1, "independent": True}},
        experiments={"e": {"features": "network", "network": networks}},
    )
    assert (built.jobs["centre"], built.jobs["codebook"]) == (2, 0)
    model = Model(built.files["models/d-e"], network=networks)
    assert {"weight of network 1", "weight of network 2"} <= model.header.chosen.keys()
    assert model.detect(tmp_path / "long0.y4m")


def sources_of(**experiment):
    study = read_study(
        {"study": "s", "datasets": {"d": {"format": "demo"}}, "experiments": {"e": experiment}}
    )
    return [recipe.sources for _, recipe in study.models.values()]


@needs_torch
def test_networks_are_listed_or_given_as_channels_with_their_own_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (tiny_network(tmp_path, seed) for seed in (0, 1))
    [listed] = sources_of(**{"from": "fast"}, network=["network-0", "network-1"])
    assert [source.feature_options for source in listed[1:]] == [
        {"network": first},
        {"network": second},
    ]
    assert listed[2].guide["feature_options"] == listed[0].feature_options != {}
    channels = [{"network": first, "feature_options": {"side": 56}}, {}, {"network": second}]
    [mixed] = sources_of(**{"from": "fast"}, channels=channels)
    assert mixed == [
        listed[0],
        listed[1].but(feature_options={"network": first, "side": 56}),
        listed[2],
    ]
    grid = sources_of(grid={"network": ["network-0", ["network-0", "network-1"]]})
    assert [sources[-1].feature_options["network"] for sources in grid] == [first, second]
    with pytest.raises(InputError, match="same network is given twice"):
        sources_of(network=first, channels=[{"network": first}])
    with pytest.raises(InputError, match="a network takes only"):
        sources_of(channels=[{"network": first, "pca": 2}])
