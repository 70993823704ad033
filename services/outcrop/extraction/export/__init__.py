"""Turns PyTorch backbones into ONNX graphs. It runs in a process of its own: serving never imports torch."""
