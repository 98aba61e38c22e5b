"""Fine-tuning a pretrained encoder. PyTorch trains it in a process of its own, and ONNX Runtime runs it."""
