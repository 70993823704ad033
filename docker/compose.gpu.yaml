# Extraction on an NVIDIA GPU: docker compose -f docker/compose.yaml -f docker/compose.gpu.yaml up --build --detach
services:
  extraction:
    image: outcrop-gpu:0.1.0
    build: {context: .., dockerfile: docker/Dockerfile, args: {EXTRAS: gpu}}
    environment:
      OUTCROP_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
