"""Small synthetic videos and studies."""

import csv
import json
import re
import subprocess
import sys
import warnings
from collections import Counter
from functools import wraps

import cv2
import numpy as np
import pytest
import yaml
from forked import run_forked

from actionwords.datasets.listing import listing
from actionwords.datasets.manifest import Manifest
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.source import Source
from actionwords.datasets.synthetic.demo import write_video
from actionwords.errors import AnnotationWarning
from actionwords.features.networks.weights import is_installed
from actionwords.stages import download
from actionwords.stages.settings import Download

needs_torch = pytest.mark.skipif(not is_installed(), reason="needs the extra `network`")


def texture(rng, h, w, grain=2.0):
    image = cv2.GaussianBlur(rng.normal(size=(h, w)), (0, 0), grain)
    return (128 + 45 * image / image.std()).clip(0, 255).astype(np.uint8)


def moving_square(rng, frames=20, velocity=(1, 0), pan=(0, 0), size=(64, 48), side=20):
    """BGR frames of a textured square over a textured background; speeds in whole pixels."""
    w, h = size
    background, square = texture(rng, h, w), texture(rng, side, side)
    for t in range(frames):
        frame = np.roll(background, (pan[1] * t, pan[0] * t), (0, 1))
        x, y = (np.array(size) - side) // 2 + np.array(velocity) * (t - frames // 2)
        frame[np.ix_(np.arange(y, y + side) % h, np.arange(x, x + side) % w)] = square
        yield np.dstack([frame] * 3)


def film(path, seed=0, fps=25, **settings):
    frames = moving_square(np.random.default_rng(seed), **settings)
    write_y4m(path, frames) if path.suffix == ".y4m" else write_video(path, frames, fps)
    return path


def write_y4m(path, frames, aspect="1:1"):
    """Grey frames in a format so plain that no library's version shows in its bytes."""
    frames = [frame[..., 0] for frame in frames]
    h, w = frames[0].shape
    header = f"YUV4MPEG2 W{w} H{h} F25:1 Ip A{aspect} C420jpeg\n".encode()
    colour = bytes([128]) * (w * h // 2)
    path.write_bytes(header + b"".join(b"FRAME\n" + each.tobytes() + colour for each in frames))


def recordings(folder, count, bouts, first=0):
    """Write videos of a pattern that drifts, between bouts of three kinds; give the events."""
    ways, events = {"right": (1, 0), "down": (0, 1), "freeze": (0, 0)}, []
    for i in range(first, first + count):
        rng, moves = np.random.default_rng(i), []
        for label in np.resize(rng.permutation(list(ways)), bouts).tolist():
            moves += [(-1, -1)] * rng.integers(25, 40)
            start = len(moves)
            moves += [ways[label]] * rng.integers(30, 50)
            events.append([f"long{i}.y4m", label, start / 25, len(moves) / 25])
        pattern, frame = texture(rng, 32, 32), texture(rng, 48, 64)
        frames = []
        for shift in np.cumsum(moves + [(-1, -1)] * 25, axis=0):
            frame[8:40, 16:48] = np.roll(pattern, shift, (1, 0))
            frames.append(frame[..., None].copy())
        write_y4m(folder / f"long{i}.y4m", frames)
    return events


def tiny_network(folder, seed=0):
    """The folder of a one-layer DINOv2 with seeded weights."""
    from safetensors.numpy import save_file

    (folder := folder / f"network-{seed}").mkdir(exist_ok=True)
    shapes = {
        "embeddings.cls_token": (1, 1, 8),
        "embeddings.mask_token": (1, 8),
        "embeddings.position_embeddings": (1, 5, 8),
    }
    layers = {"embeddings.patch_embeddings.projection": (8, 3, 14, 14), "layernorm": (8,)}
    inner = {
        f"attention.{name}": (8, 8)
        for name in ("attention.query", "attention.key", "attention.value", "output.dense")
    }
    inner |= {"norm1": (8,), "norm2": (8,), "mlp.fc1": (8, 8), "mlp.fc2": (8, 8)}
    for name, shape in (layers | {f"encoder.layer.0.{n}": s for n, s in inner.items()}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": (8,)}
    shapes |= {f"encoder.layer.0.layer_scale{i}.lambda1": (8,) for i in (1, 2)}
    rng = np.random.default_rng(seed)
    save_file(
        {n: np.float32(rng.normal(0, 0.3, s)) for n, s in shapes.items()},
        folder / "model.safetensors",
    )
    config = {
        "model_type": "dinov2",
        "hidden_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    (folder / "config.json").write_text(
        json.dumps(config | {"mlp_ratio": 1, "image_size": 28, "patch_size": 14})
    )
    (folder / "preprocessor_config.json").write_text('{"image_mean": 0.5, "image_std": 0.5}')
    return str(folder)


def tiny_video_network(folder, seed=0):
    """The folder of a small X-CLIP with seeded weights, which knows the words left, right, up."""
    import tokenizers
    import transformers
    from safetensors.numpy import save_file

    (folder := folder / f"video-network-{seed}").mkdir(exist_ok=True)
    sizes = {"hidden_size": 16, "intermediate_size": 16}
    layer = sizes | {"num_hidden_layers": 1, "num_attention_heads": 2}
    integration = {f"mit_{name}": value for name, value in layer.items()} | {"mit_hidden_size": 8}
    config = transformers.XCLIPConfig(
        text_config=layer | {"vocab_size": 6, "max_position_embeddings": 8},
        vision_config=layer | integration | {"image_size": 32, "patch_size": 16, "num_frames": 4},
        projection_dim=8,
        prompt_layers=1,
        prompt_num_attention_heads=1,
    )
    config.save_pretrained(folder)
    rng, weights = np.random.default_rng(seed), {}
    for name, tensor in sorted(transformers.XCLIPModel(config).state_dict().items()):
        is_gain = tensor.ndim == 1 and name.endswith("weight")
        weights[name] = np.asarray(rng.normal(is_gain, 0.2, tuple(tensor.shape)), np.float32)
    save_file(weights, folder / "model.safetensors")
    preprocessor = {"feature_extractor_type": "VideoMAEFeatureExtractor", "size": 32}
    preprocessor |= {"image_mean": [0.3, 0.4, 0.5], "image_std": [0.2, 0.25, 0.3], "crop_size": 32}
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessor))
    words = {word: i for i, word in enumerate(["?", "left", "right", "up", "<start>", "<end>"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "<start> $A <end>", special_tokens=[("<start>", 4), ("<end>", 5)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


def relative_error(ours, theirs):
    theirs = theirs.astype(float)
    return np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_study(path, **settings):
    path.write_text(yaml.safe_dump(settings, sort_keys=False))
    return path


def run_check(folder, rows, **settings):
    write_csv(folder / "videos.csv", [["path", "label", "group", "split"], *rows])
    source = Source("csv", str(folder / "videos.csv"), **settings)
    output, probes = folder / "download/manifest.json", str(folder / "probes.json")
    download.run(output, Download(source, 0, listing(source), "", "mine", probes))
    return Manifest.load(output)


def actionwords(*arguments, cwd=None, check=True, show_jobs=True, input=None, **options):
    """Run the command. `.text` is all that it printed, and `.jobs` counts the jobs it finished.

    With any of the `options` of `subprocess.run`, such as `env`, a new interpreter starts.
    """
    if arguments[0] == "run" and show_jobs:
        arguments = ("run", *arguments[1:], "--show-jobs")
    words = list(map(str, arguments))
    if any(options.values()):
        options |= {"cwd": cwd, "input": input, "capture_output": True, "text": True}
        result = subprocess.run([sys.executable, "-m", "actionwords", *words], **options)
    else:
        result = run_forked(words, cwd, input)
    result.text = result.stdout + result.stderr
    result.jobs = Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", result.text))
    if check:
        assert result.returncode == 0, result.text[-4000:]
    return result


def call_counter(monkeypatch, **functions):
    """Count the calls of some functions, each of which is given as its owner and its name.

    The result is a function that reads the counts by their keywords, and resets them.
    """
    counts = Counter()

    def counting(function, task):
        @wraps(function)
        def counted(*arguments):
            counts[task] += 1
            return function(*arguments)

        return counted

    for task, (owner, name) in functions.items():
        monkeypatch.setattr(owner, name, counting(getattr(owner, name), task))
    return lambda: {task: counts.pop(task) for task in list(counts)}


def list_own(source):
    """List the videos of a user's own data set, and issue the readers' notices as warnings."""
    data = OwnData(source)
    for notice in data.notices:
        warnings.warn(notice, AnnotationWarning, stacklevel=2)
    return data.videos
