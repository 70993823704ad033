"""The extraction service: images and words to vectors, on ONNX Runtime."""
