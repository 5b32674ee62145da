"""X-CLIP as a feature source, against Transformers' own forward pass on a tiny network."""

import math
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from direct import Build
from helpers import (
    film,
    needs_torch,
    recordings,
    relative_error,
    tiny_network,
    tiny_video_network,
    write_csv,
    write_y4m,
)

from actionwords import Model
from actionwords.errors import InputError
from actionwords.features.extractor import concatenate
from actionwords.features.networks import runtime
from actionwords.features.networks.text import embed_texts
from actionwords.features.networks.video import VideoNetwork
from actionwords.recipes.recipe import METHODS, Recipe
from actionwords.study.config import read_study

pytestmark = needs_torch


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return tiny_video_network(tmp_path_factory.mktemp("xclip"))


def coloured_frames(rng, count):
    """Blotchy BGR frames of 48x64 pixels, each unlike the others."""
    blotches = rng.integers(0, 256, (count, 3, 4, 3), np.uint8)
    return [cv2.resize(frame, (64, 48)) for frame in blotches]


def library_output(network, frames):
    """Run Transformers' own processor and model on four BGR frames, squeezed to the right size."""
    import torch
    import transformers

    processor = transformers.AutoImageProcessor.from_pretrained(network, backend="pil")
    images = [cv2.resize(frame, (32, 32), interpolation=cv2.INTER_AREA) for frame in frames]
    pixels = processor([image[..., ::-1].copy() for image in images], return_tensors="pt")
    with torch.no_grad():
        output = transformers.XCLIPModel.from_pretrained(network)(torch.tensor([[4, 5]]), **pixels)
    return output.vision_model_output.pooler_output.mean(0).numpy(), output.video_embeds[0].numpy()


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int8", 0.03)])
@pytest.mark.parametrize(("count", "seen"), [(16, [2, 6, 10, 14]), (2, [0, 0, 1, 1])])
@pytest.mark.parametrize("mirror_half", [False, True])
def test_a_clip_is_described_as_by_transformers(
    network, rng, precision, tolerance, count, seen, mirror_half
):
    frames = coloured_frames(rng, count)
    rows = VideoNetwork(network, precision=precision, mirror_half=mirror_half).extract(frames)
    shown = [frames[i] for i in seen]
    shown[2:] = [cv2.flip(frame, 1) if mirror_half else frame for frame in shown[2:]]
    expected = library_output(network, shown)
    for name, vector in zip(("whole", "joint"), expected, strict=True):
        assert rows[name].shape == (1, len(vector))
        assert np.linalg.norm(rows[name] - vector) < tolerance * np.linalg.norm(vector)


def test_a_window_of_a_recording_is_described_alone_and_is_not_mirrored(network, rng):
    frames, extractor = coloured_frames(rng, 36), VideoNetwork(network, mirror_half=False)
    rows = concatenate(VideoNetwork(network, every=12).describe(frames, 36, np.empty((0, 3))))
    assert rows["frame"].tolist() == [6, 18, 30]
    with ThreadPoolExecutor(3) as pool:
        alone = concatenate(pool.map(extractor.extract, (frames[i : i + 12] for i in (0, 12, 24))))
    for name in ("whole", "joint"):
        np.testing.assert_array_equal(rows[name], alone[name])


def test_texts_are_embedded_as_by_transformers(network):
    import torch
    import transformers

    model, vectors = transformers.XCLIPModel.from_pretrained(network), []
    for tokens in ([4, 1, 5], [4, 3, 0, 2, 2, 1, 3, 5]):
        vector = model.get_text_features(torch.tensor([tokens])).pooler_output[0].detach()
        vectors.append(vector / vector.norm())
    ours = embed_texts(network, ["left", "up and right right left up"])
    np.testing.assert_allclose(ours, np.stack(vectors), atol=1e-5)
    with pytest.raises(InputError, match=r"9 tokens.*at most 8"):
        embed_texts(network, ["up " * 7])


def rounded_layer(file, rng, inputs):
    """Write an int8 layer, and return five rows for it and their exact products.

    After the rotation, the first row and column hold only the largest value, which is what
    saturates 16 bits. The second column is zero.
    """
    import torch

    from actionwords.features.networks import conversion

    rows, weights = (np.float32(rng.normal(size=(count, inputs))) for count in (5, 12))
    rotation = conversion._rotation(math.gcd(inputs, conversion.BLOCK))
    weights[0], weights[1] = np.resize(rotation.sum(axis=1), inputs), 0
    rows[0] = 1000 * weights[0]
    layer = torch.nn.Linear(inputs, 12, bias=False)
    layer.weight.data, layer.example = torch.tensor(weights), lambda: torch.zeros(1, 5, inputs)
    conversion.export(layer, file)
    conversion.round_weights(file)
    return rows, rows @ weights.T


@pytest.mark.parametrize("inputs", [128, 200, 768])
def test_int8_products_are_accurate_and_rows_do_not_affect_each_other(tmp_path, rng, inputs):
    rows, expected = rounded_layer(file := tmp_path / "layer.onnx", rng, inputs)
    [[ours]] = runtime.open_session(file).run(None, {"input": rows[None]})
    errors = relative_error(ours, expected)
    assert errors.max() < 0.02
    assert errors[1:].min() > 1e-4  # so the product was really rounded
    assert not runtime.open_session(file).run(None, {"input": 0 * rows[None]})[0].any()


def test_one_huge_input_does_not_round_the_others_away(tmp_path, rng):
    """Without the rotation, steps of 100 / 127 would give an error of about 0.23 in every value."""
    rows, products = rounded_layer(file := tmp_path / "layer.onnx", rng, 128)
    session, spike = runtime.open_session(file), np.float32(100 * (np.arange(128) == 3))
    [[with_spike]], [[spike_alone]] = (
        session.run(None, {"input": given[None]}) for given in (rows + spike, 0 * rows + spike)
    )
    assert relative_error(with_spike - spike_alone, products)[1:].mean() < 0.1


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_int8_products_are_the_same_on_a_processor_without_vnni(tmp_path, rng):
    """Valgrind emulates a processor that has AVX2 and nothing newer."""
    rows, _ = rounded_layer(file := tmp_path / "layer.onnx", rng, 768)
    np.save(tmp_path / "rows.npy", rows[None])
    script = """
import numpy as np
from actionwords.features.networks.runtime import open_session
np.save("products.npy", open_session("layer.onnx").run(None, {"input": np.load("rows.npy")})[0])
"""
    command = ["valgrind", "-q", "--tool=none", sys.executable, "-c", script]
    subprocess.run(command, cwd=tmp_path, check=True)
    [[ours]] = runtime.open_session(file).run(None, {"input": rows[None]})
    assert relative_error(np.load(tmp_path / "products.npy")[0], ours).max() < 1e-3


def test_concurrent_jobs_convert_once_and_a_failure_leaves_nothing(network, tmp_path, monkeypatch):
    conversions = []

    def convert(name, encoder, target):
        conversions.append(target.write_bytes(b"no network"))
        if len(conversions) == 1:
            raise OSError(28, "No space left on device")

    monkeypatch.setenv(runtime.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(runtime, "_convert", convert)
    with pytest.raises(InputError, match=f"No space left.*{runtime.FOLDER_VARIABLE}"):
        runtime._converted_file(network, "video")
    assert not list(tmp_path.glob("*.onnx"))
    with ThreadPoolExecutor(4) as pool:
        [file] = set(pool.map(runtime._converted_file, [network] * 4, ["video"] * 4))
    assert len(conversions) == 2
    with pytest.raises(InputError, match=f"{file.name} cannot be loaded.*Delete"):
        runtime.load_session.__wrapped__(network, "video")


@pytest.mark.parametrize("model_type", ["videomae", "timesformer", "vivit"])
def test_another_video_network_is_refused_with_the_cause(network, tmp_path, model_type):
    import transformers

    folder = shutil.copytree(network, tmp_path / "other")
    transformers.AutoConfig.for_model(model_type).save_pretrained(folder)
    with pytest.raises(InputError, match=f"type '{model_type}'.*only of X-CLIP"):
        Build(tmp_path, datasets=clips(tmp_path), experiments={"e": {"network": str(folder)}})


def test_only_an_image_network_is_pooled_at_trajectories(network, tmp_path):
    [alone] = Recipe(features="network", network=network).sources
    assert (alone.features, alone.descriptors, alone.guide) == ("video-network", ("whole",), None)
    _, video, image = METHODS["fast"].but(network=[network, tiny_network(tmp_path)]).sources
    assert (video.features, video.guide) == ("video-network", None)
    assert (image.features, image.guide["features"]) == ("network", "idt")


def clips(folder):
    videos = [film(folder / f"{i}.avi", i, velocity=(2 * (i % 2) - 1, 1)) for i in range(10)]
    rows = [[video.name, "ab"[i % 2]] for i, video in enumerate(videos)]
    write_csv(folder / "videos.csv", [["path", "label"], *rows])
    return {"d": {"format": "csv", "path": "videos.csv", "independent": True, "shards": 1}}


def test_a_model_of_clips_tracks_nothing_and_accepts_only_its_own_weights(network, tmp_path):
    experiments = {"e": {"features": "network", "network": network, "classifier": "ridge"}}
    experiments["e"]["feature_options"] = {"mirror_half": False}  # the classes are left and right
    built = Build(tmp_path, "models/d-e", datasets=clips(tmp_path), experiments=experiments)
    assert "extract" not in {job.stage for job in built.schedule.jobs.values()}
    copy = shutil.copytree(network, tmp_path / "copy")
    model = Model(built.files["models/d-e"], network=copy)
    assert [source.features.name for source in model.header.sources] == ["video-network"]
    assert [np.argmax(model.scores(tmp_path / f"{i}.avi")) for i in range(10)] == [0, 1] * 5
    with zipfile.ZipFile(model.path) as new, zipfile.ZipFile(tmp_path / "old.npz", "w") as old:
        for name in new.namelist():  # as a model from before the option existed
            content = new.read(name)
            old.writestr(name, content.replace(b', "mirror_half": false', b""))
        assert len(old.read("header.json")) < len(new.read("header.json"))
    video = tmp_path / "0.avi"
    np.testing.assert_equal(Model(old.filename, network=copy).scores(video), model.scores(video))
    other = tiny_video_network(tmp_path, seed=1)
    with pytest.raises(InputError, match="are not those"):
        Model(built.files["models/d-e"], network=other).scores(tmp_path / "0.avi")


def test_best_learns_from_the_network_where_nothing_moves(network, tmp_path):
    datasets = clips(tmp_path)
    for i in range(10):
        write_y4m(tmp_path / f"{i}.avi", [np.full((48, 64, 1), 40 + 150 * (i % 2) + i, "u1")] * 16)
    built = Build(
        tmp_path, datasets=datasets, experiments={"e": {"from": "best", "network": network}}
    )
    assert float(built.report()[0]["value"]) == 100


@pytest.mark.parametrize(("own", "words"), [({}, [16, 64]), ({"words": 8}, [8, 8])])
def test_best_has_a_larger_vocabulary_for_recordings_unless_one_is_given(network, own, words):
    datasets = {"clips": {"format": "demo"}, "long": {"format": "demo", "recordings": True}}
    experiments = {"e": {"from": "best", "network": network, **own}}
    models = read_study({"datasets": datasets, "experiments": experiments}).models
    recipes = [models[f"{name}-e"][1] for name in datasets]
    assert [recipe.words for recipe in recipes] == words
    assert ["hog" in recipe.descriptors for recipe in recipes] == [False, True]


@pytest.mark.parametrize("alone", [True, False])
def test_a_detector_uses_a_video_network_alone_or_beside_others(network, tmp_path, alone):
    events = recordings(tmp_path, 4, 3)
    write_csv(tmp_path / "events.csv", [["path", "label", "start", "end"], *events])
    datasets = {"d": {"format": "csv", "path": "events.csv", "shards": 1, "independent": True}}
    networks = [network] if alone else [network, tiny_network(tmp_path)]
    tracked = {"features": "dt", "descriptors": "hof", "words": 2, "pca": 6}
    recipe = {**({"features": "network"} if alone else tracked), "network": networks}
    built = Build(tmp_path, "models/d-e", datasets=datasets, experiments={"e": recipe})
    model = Model(built.files["models/d-e"], network=networks)
    names = [source.features.name for source in model.header.sources]
    assert names == (["video-network"] if alone else ["dt", "video-network", "network"])
    new = recordings(tmp_path, 1, 3, first=9)
    found = [bout[0] for bout in model.detect(tmp_path / "long9.y4m")]
    if alone:  # random weights know nothing of these classes
        assert set(found) <= set(model.header.classes)
    else:
        assert found == [row[1] for row in new]
