"""Each family of pretrained networks against Transformers itself, and a network's revisions."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from direct import Build
from helpers import film, needs_torch, tiny_network

from actionwords import Model
from actionwords.errors import InputError
from actionwords.features.networks import inference, weights
from actionwords.features.networks.families import FAMILIES
from actionwords.features.networks.image import ImageNetwork
from actionwords.support.digests import file_digest

pytestmark = needs_torch

HEIGHT, WIDTH = 96, 128
LAYER = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
VIT = LAYER | {"image_size": 64, "patch_size": 16}
TEXT = LAYER | {"vocab_size": 8, "bos_token_id": 0, "eos_token_id": 1}
STAGES = {"hidden_sizes": [8, 8, 8, 16], "depths": [1] * 4}
SWIN = {"image_size": 64, "embed_dim": 4, "depths": [2, 2], "num_heads": [1, 1], "window_size": 4}
SMALL_MOBILEVIT = {"hidden_sizes": [8] * 3, "neck_hidden_sizes": [8] * 6 + [24]}
SMALL_EFFICIENTNET = {"width_coefficient": 0.1, "depth_coefficient": 0.1, "hidden_dim": 128}
#: By model type: a tiny configuration, the image processor, and the tokens before the patches.
NETWORKS = {
    "beit": (VIT | {"use_absolute_position_embeddings": True}, "Beit", 1),
    "bit": (STAGES | {"embedding_size": 8, "num_groups": 1}, "Bit", None),
    "clip": ({"vision_config": VIT, "text_config": TEXT}, "CLIP", 1),
    "clip_vision_model": (VIT, "CLIP", 1),
    "convnext": (STAGES, "ConvNext", None),
    "convnextv2": (STAGES, "ConvNext", None),
    "data2vec-vision": (VIT | {"use_absolute_position_embeddings": True}, "Beit", 1),
    "deit": (VIT, "DeiT", 2),
    "dinov2": (VIT, "Bit", 1),
    "dinov2_with_registers": (VIT | {"num_register_tokens": 3}, "Bit", 4),
    "dinov3_vit": (VIT | {"num_register_tokens": 3}, "ViT", 4),  # its own needs torchvision
    "efficientnet": (SMALL_EFFICIENTNET, "EfficientNet", None),
    "ijepa": (VIT, "ViT", 0),
    "mobilenet_v1": ({"depth_multiplier": 0.05}, "MobileNetV1", None),
    "mobilenet_v2": ({"depth_multiplier": 0.1}, "MobileNetV2", None),
    "mobilevit": (SMALL_MOBILEVIT, "MobileViT", None),
    "poolformer": (STAGES, "PoolFormer", None),
    "regnet": (STAGES | {"groups_width": 8}, "ConvNext", None),
    "resnet": (STAGES, "ConvNext", None),
    "segformer": (STAGES | {"num_attention_heads": [1] * 4}, "Segformer", None),
    "siglip": ({"vision_config": VIT, "text_config": TEXT}, "Siglip", 0),
    "siglip_vision_model": (VIT, "Siglip", 0),
    "swin": (SWIN, "ViT", 0),
    "swinv2": (SWIN, "ViT", 0),
    "vit": (VIT, "ViT", 1),
    "vit_msn": (VIT, "ViT", 1),
    "yolos": (VIT | {"image_size": [64, 96], "num_detection_tokens": 5}, "Yolos", 1),
}


def build_network(folder, model_type, **preprocessing):
    """Save a tiny network with random weights, and return its image model and image processor."""
    import torch
    import transformers

    options, processor_name, _ = NETWORKS[model_type]
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, **options)
    model = transformers.AutoModel.from_config(config)
    with torch.no_grad():  # the usual tiny initial weights would hide differences in the input
        for parameter in model.parameters():
            if parameter.ndim > 1 and parameter.numel():
                parameter.normal_(0, parameter[0].numel() ** -0.5)
        for module in model.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.reset_parameters()
    model.save_pretrained(folder)
    processor = getattr(transformers, f"{processor_name}ImageProcessorPil")(**preprocessing)
    processor.save_pretrained(folder)
    return getattr(model, "vision_model", model).eval(), processor


def library_output(model, processor, frame, **options):
    import torch

    unchanged = {"do_resize": False, "do_center_crop": False}
    pixels = processor(frame[..., ::-1].copy(), return_tensors="pt", **unchanged)["pixel_values"]
    with torch.no_grad():
        return model(pixel_values=pixels, **options)


def assert_same_features(ours, theirs):
    theirs = np.asarray(theirs)
    np.testing.assert_allclose(ours, theirs, atol=1e-4 * abs(theirs).max())


@pytest.fixture
def frame(rng):
    return rng.integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)


@pytest.mark.parametrize("model_type", FAMILIES)
def test_a_network_gets_its_own_preprocessing_and_layout(tmp_path, frame, model_type):
    model, processor = build_network(tmp_path, model_type)
    network, leading = ImageNetwork(str(tmp_path), side=HEIGHT), NETWORKS[model_type][2]
    is_swin = model_type.startswith("swin")
    if is_swin:  # any frame is brought to the size of training
        assert network.tokens(frame)[1].shape == (8, 8, 8)
        frame = frame[:64, :64]
    flexible = leading is not None and not is_swin and not model_type.startswith(("dino", "yolos"))
    options = {"interpolate_pos_encoding": True} if flexible else {}
    output = library_output(model, processor, frame, **options)
    hidden = output.last_hidden_state[0]
    if leading is None:
        patches = hidden.permute(1, 2, 0)
        assert patches.shape[:2] == (3, 4)
    else:
        rows, columns = (8, 8) if is_swin else (6, 8)
        assert len(hidden) == leading + rows * columns + 5 * (model_type == "yolos")
        patches = hidden[leading : leading + rows * columns].reshape(rows, columns, -1)
    whole = hidden[0] if leading else patches.mean(dim=(0, 1))
    if is_swin or model_type.startswith("siglip"):
        whole = output.pooler_output[0]

    ours = network.tokens(frame)
    assert_same_features(ours[0], whole)
    assert_same_features(ours[1], patches)
    assert network.descriptors == {"moving": len(whole), "whole": len(whole)}
    with pytest.raises(AssertionError):  # the comparison is fine enough to notice swapped colours
        assert_same_features(network.tokens(frame[..., ::-1].copy())[1], patches)


@pytest.mark.parametrize("model_type", ["deit", "dinov2_with_registers", "siglip", "yolos"])
def test_a_change_in_one_patch_shows_at_that_patch(tmp_path, frame, model_type):
    build_network(tmp_path, model_type)
    network, changed = ImageNetwork(str(tmp_path), side=HEIGHT), frame.copy()
    changed[16:32, 80:96] = 255 - frame[16:32, 80:96]
    change = np.linalg.norm(network.tokens(changed)[1] - network.tokens(frame)[1], axis=2)
    assert np.unravel_index(change.argmax(), change.shape) == (1, 5)


@pytest.mark.parametrize(
    "preprocessing", [{"do_normalize": False}, {"do_rescale": False}, {"rescale_factor": 1 / 127.5}]
)
def test_a_preprocessors_switches_are_obeyed(tmp_path, frame, preprocessing):
    model, processor = build_network(tmp_path, "dinov2", **preprocessing)
    whole, _ = ImageNetwork(str(tmp_path), side=HEIGHT).tokens(frame)
    assert_same_features(whole, library_output(model, processor, frame).pooler_output[0])


def edit_json(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


def test_a_size_that_the_configuration_leaves_at_its_default_is_known(tmp_path):
    build_network(tmp_path, "siglip")
    edit_json(tmp_path / "config.json", lambda config: config["vision_config"].pop("hidden_size"))
    assert ImageNetwork(str(tmp_path)).descriptors["moving"] == 768


@pytest.mark.parametrize("model_type", ["vit_mae", "bert", "detr"])
def test_a_network_of_unknown_layout_is_refused_before_it_is_loaded(tmp_path, model_type):
    folder = Path(tiny_network(tmp_path))
    edit_json(folder / "config.json", lambda config: config.update(model_type=model_type))
    with pytest.raises(InputError, match=f"is of the type '{model_type}'.*dinov2"):
        _ = ImageNetwork(str(folder)).descriptors


def test_a_missing_file_is_named(tmp_path):
    folder = Path(tiny_network(tmp_path))
    (folder / "preprocessor_config.json").unlink()
    with pytest.raises(InputError, match=r"has no preprocessor_config.json\. "):
        weights.locate(str(folder))


@pytest.mark.parametrize(
    ("model_type", "preprocessing", "reused"),
    [
        ("dinov2", {}, True),
        ("resnet", {}, True),
        ("dinov2", {"do_normalize": False}, False),
        ("mobilevit", {}, False),
        ("siglip", {}, False),
        ("yolos", {}, False),
    ],
)
def test_features_of_the_generic_reading_are_reused_only_where_it_is_right(
    tmp_path, model_type, preprocessing, reused
):
    """Version 0.3.0 read every network generically, and stored under the digest of its files."""
    build_network(tmp_path, model_type, **preprocessing)
    fingerprint = ImageNetwork(str(tmp_path)).fingerprint([])
    assert (fingerprint == weights.weights_digest(str(tmp_path))) == reused


def test_a_model_keeps_the_reading_that_it_was_trained_with(tmp_path, frame):
    model, processor = build_network(tmp_path, "dinov2", do_normalize=False)
    network = ImageNetwork(str(tmp_path), side=HEIGHT)
    newer = network.as_recorded("", network.fingerprint([]))
    older = network.as_recorded("", weights.weights_digest(str(tmp_path)))
    for recorded, normalised in ((newer, False), (older, True)):
        processor.do_normalize = normalised
        expected = library_output(model, processor, frame).pooler_output[0]
        assert_same_features(recorded.tokens(frame)[0], expected)


class Hub:
    """Stands in for the Hugging Face hub and its cache, with the one repository `lab/net`."""

    def __init__(self, folder, monkeypatch):
        import huggingface_hub

        self.folder, self.commits, self.downloads = folder, {}, []
        self.cache = folder / "cache" / "models--lab--net"
        self._cached_snapshot = huggingface_hub.snapshot_download
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(folder / "cache"))
        for name in ("snapshot_download", "list_repo_commits", "model_info", "hf_hub_download"):
            monkeypatch.setattr(huggingface_hub, name, getattr(self, name))

    def publish(self):
        commit = str(len(self.commits)) * 40
        self.commits[commit] = Path(tiny_network(self.folder, seed=len(self.commits)))
        return commit

    def snapshot_download(self, name, revision=None, **options):
        if options.get("local_files_only"):
            return self._cached_snapshot(name, revision=revision, **options)
        commit = revision or max(self.commits)
        if options.get("dry_run"):
            return [SimpleNamespace(file_size=size, will_download=True) for size in (4e6, 8e7)]
        self.downloads.append(commit)
        if not revision:
            (self.cache / "refs").mkdir(parents=True, exist_ok=True)
            (self.cache / "refs" / "main").write_text(commit)
        target = self.cache / "snapshots" / commit
        return shutil.copytree(self.commits[commit], target, dirs_exist_ok=True)

    def list_repo_commits(self, name):
        return [SimpleNamespace(commit_id=commit) for commit in reversed(self.commits)]

    def model_info(self, name, revision, files_metadata):
        files = [
            SimpleNamespace(rfilename=file.name, lfs=SimpleNamespace(sha256=file_digest(file)))
            for file in self.commits[revision].iterdir()
        ]
        return SimpleNamespace(siblings=files)

    def hf_hub_download(self, name, file, revision):
        return self.commits[revision] / file


def forget_networks():
    """Empty the caches that a new process would not have."""
    for function in (weights.locate, weights.weights_digest, inference.load_model):
        function.cache_clear()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    yield Hub(tmp_path, monkeypatch)
    forget_networks()


def test_a_model_keeps_its_revision_after_a_newer_one_is_downloaded(tmp_path, hub):
    trained_with = hub.publish()
    videos = [film(tmp_path / f"{i}.avi", i, velocity=(2 * (i % 2) - 1, 1)) for i in range(10)]
    rows = "".join(f"{video.name},{'ab'[i % 2]}\n" for i, video in enumerate(videos))
    (tmp_path / "videos.csv").write_text("path,label\n" + rows)
    path = Build(
        tmp_path,
        "models/d-e",
        datasets={"d": {"format": "csv", "path": "videos.csv", "independent": True, "shards": 1}},
        experiments={"e": {"features": "network", "network": "lab/net"}},
    ).files["models/d-e"]
    assert Model(path).header.sources[-1].revision == trained_with
    scores = Model(path).scores(videos[0])

    hub.publish()
    hub.snapshot_download("lab/net")  # as another program would
    for evicted in (False, True):
        forget_networks()
        hub.downloads.clear()
        if evicted:
            shutil.rmtree(hub.cache / "snapshots" / trained_with)
        np.testing.assert_array_equal(Model(path).scores(videos[0]), scores)
        assert hub.downloads == [trained_with] * evicted


@pytest.mark.parametrize("evicted", [False, True])
def test_a_fingerprint_alone_finds_its_revision(hub, frame, evicted):
    """Models of version 0.3.0 record no revision."""
    _, trained_with, network = hub.publish(), hub.publish(), ImageNetwork("lab/net")
    fingerprint, (whole, _) = network.fingerprint([]), network.tokens(frame)
    newest = hub.publish()
    hub.snapshot_download("lab/net")
    if evicted:
        shutil.rmtree(hub.cache / "snapshots" / trained_with)
    forget_networks()
    assert weights.hub_revision("lab/net") == newest
    np.testing.assert_array_equal(network.as_recorded("", fingerprint).tokens(frame)[0], whole)
    assert hub.downloads == [trained_with, newest] + [trained_with] * evicted
    assert network.as_recorded("", "0" * 16) is None


def test_a_download_says_its_size_and_a_cached_network_says_nothing(hub, capsys):
    hub.publish()
    for announced in (True, False):
        forget_networks()
        weights.locate("lab/net")
        assert ("84 MB" in capsys.readouterr().err) == announced
