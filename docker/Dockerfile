# CPU:   docker build -f docker/Dockerfile -t tensorsmith .
# CUDA:  docker build -f docker/Dockerfile -t tensorsmith:cuda \
#          --build-arg BASE=nvidia/cuda:13.0.2-devel-ubuntu24.04 --build-arg DEVICE=cuda .
ARG BASE=debian:12-slim
FROM ${BASE}

# Inductor compiles C++ against Python's headers. tini passes signals on, and reaps orphans.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates clang g++ python3-dev python3-venv tini \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv
ENV PATH=/opt/venv/bin:${PATH}

ARG DEVICE=cpu
# PyTorch's own index of CPU wheels. Without it, pip may fetch a CUDA build of several GB.
ARG TORCH_CPU_INDEX=
COPY constraints.txt docker/install-compilers.sh /opt/source/
RUN sh /opt/source/install-compilers.sh

COPY pyproject.toml README.md /opt/source/
COPY backends /opt/source/backends
COPY graphgen /opt/source/graphgen
COPY oracles /opt/source/oracles
COPY tensorsmith /opt/source/tensorsmith
RUN pip install --no-cache-dir --constraint /opt/source/constraints.txt "/opt/source[tvm,torch,triton,cluster]" \
    && useradd --create-home --uid 10001 fuzzer \
    && install --directory --owner fuzzer /results

COPY docker/dask.yaml /etc/dask/dask.yaml
# Caches go to the volume, so that they last, and so that any --user can write them.
ENV TENSORSMITH_CACHE=/results/.cache MPLCONFIGDIR=/results/.cache/matplotlib
USER fuzzer
WORKDIR /results
VOLUME /results
ENTRYPOINT ["tini", "--", "tensorsmith"]
CMD ["--help"]
