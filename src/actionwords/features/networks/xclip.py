"""The two halves of X-CLIP (Ni et al. 2022) as PyTorch modules: one for video and one for text.

Importing this module imports PyTorch, which takes seconds. It is needed only to convert the network
for ONNX Runtime, and to run it in float32.
"""

import numpy as np
import torch

from actionwords.features.networks.inference import load_processor, load_whole_model


class VideoEncoder(torch.nn.Module):
    """X-CLIP's preprocessing and video encoder, for the frames of one short window of a video.

    Args:
        name: the network's folder, or its name on the Hugging Face hub.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        model = load_whole_model(name)
        self.vision, self.projection = model.vision_model, model.visual_projection
        self.integration = model.mit  # the transformer that combines the frames
        # Without resizing, the image processor is linear in each colour, so two values define it.
        black_and_white = np.array([[[0, 0, 0], [255, 255, 255]]], np.uint8)
        processed = load_processor(name)(
            [black_and_white],
            input_data_format="channels_last",
            do_resize=False,
            do_center_crop=False,
        )["pixel_values"]
        black, white = torch.tensor(np.float32(np.reshape(processed, (3, 2)).T))[..., None, None]
        self.register_buffer("offset", black)
        self.register_buffer("slope", (white - black) / 255)
        self.eval()

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Describe RGB frames, (frames, height, width, 3) uint8, by two vectors.

        Returns:
            The mean of the frames' class tokens, and the video's embedding in the space that it
            shares with texts.
        """
        pixels = frames.float().permute(0, 3, 1, 2) * self.slope + self.offset
        class_tokens = self.vision(pixel_values=pixels).pooler_output
        joint = self.integration(self.projection(class_tokens)[None]).pooler_output
        return class_tokens.mean(dim=0), joint[0]

    def example(self) -> torch.Tensor:
        """Make an input of the shape that the encoder takes."""
        config = self.vision.config
        shape = config.num_frames, config.image_size, config.image_size, 3
        return torch.zeros(shape, dtype=torch.uint8)


class TextEncoder(torch.nn.Module):
    """X-CLIP's text encoder, without the prompts that adapt a text's embedding to each video.

    Args:
        name: the network's folder, or its name on the Hugging Face hub.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        model = load_whole_model(name)
        self.text, self.projection = model.text_model, model.text_projection
        self.length = self.text.config.max_position_embeddings
        # A token sees only earlier tokens, so the padding after a text changes nothing.
        self.register_buffer("mask", torch.full((self.length,) * 2, -torch.inf).triu(1)[None, None])
        self.eval()

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """Embed one text, given as token numbers that are padded with zeros, (length,) int64."""
        output = self.text(input_ids=tokens[None], attention_mask=self.mask)
        return self.projection(output.pooler_output)[0]

    def example(self) -> torch.Tensor:
        """Make an input of the shape that the encoder takes."""
        return torch.zeros(self.length, dtype=torch.int64)
