# One file makes three images, which differ in their extras. From the repository's root:
#
#   docker build -f docker/Dockerfile -t outcrop:0.1.0 .
#   docker build -f docker/Dockerfile -t outcrop-gpu:0.1.0 --build-arg EXTRAS=gpu .
#   docker build -f docker/Dockerfile -t outcrop-export:0.1.0 --build-arg EXTRAS=cpu,export .

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/outcrop/bin:$PATH \
    OUTCROP_OCR_MODELS=/opt/outcrop/ocr


FROM base AS build
ARG EXTRAS=cpu
COPY . /src
# The secret `pip` is an optional pip.conf: for a mirror, or for PyTorch's smaller CPU build.
RUN --mount=type=cache,target=/root/.cache/pip --mount=type=secret,id=pip,target=/etc/pip.conf \
    python -m venv /opt/outcrop \
    && /opt/outcrop/bin/pip install "/src[${EXTRAS},otel]" \
    && /opt/outcrop/bin/python -c "from outcrop.documents.ocr.models import fetch_models; fetch_models()"


FROM base
# Drawings in Office files, and PDFs that embed no fonts, are rendered with these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-dejavu-core fonts-liberation2 \
    && rm -rf /var/lib/apt/lists/*
# A new Docker volume takes the owner of the folder that it covers.
RUN useradd --uid 10001 --user-group --home-dir /tmp --no-create-home outcrop \
    && install -d -o outcrop -g outcrop \
        /var/lib/outcrop /var/lib/outcrop-store /var/cache/outcrop /var/cache/outcrop/models
COPY --from=build /opt/outcrop /opt/outcrop
# CUDA and cuDNN come as wheels. The driver comes from the node, and some clusters mount it at /usr/local/nvidia.
ENV HOME=/tmp \
    OUTCROP_HOME=/var/lib/outcrop \
    OUTCROP_CACHE=/var/cache/outcrop \
    HF_HUB_DISABLE_TELEMETRY=1 \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001:10001
EXPOSE 7420 7480
ENTRYPOINT ["outcrop"]
CMD ["serve", "--listen", "0.0.0.0:7420"]
