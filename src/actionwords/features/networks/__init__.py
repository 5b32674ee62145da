"""Pretrained image networks, such as DINOv2, used as feature extractors for video frames."""
