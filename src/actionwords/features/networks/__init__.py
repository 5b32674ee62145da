"""Pretrained image and video networks, such as DINOv2 and X-CLIP, used as feature extractors."""
