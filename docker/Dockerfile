# docs/docker.md explains the build arguments.
ARG BASE=debian:12-slim
FROM ${BASE}

# Names of back ends, which are also extras in pyproject.toml. ONNX Runtime is always installed.
ARG COMPILERS="onnxruntime tvm torch"

# tini passes signals on, and reaps orphans. Inductor compiles C++ against Python's headers, and
# TVM's kernels load sooner with a linker.
RUN packages="ca-certificates python3-venv tini" \
    && case "$COMPILERS" in *torch* | *triton*) packages="$packages clang g++ python3-dev" ;; esac \
    && case "$COMPILERS" in *tvm*) packages="$packages binutils" ;; esac \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv \
    && useradd --create-home --uid 10001 fuzzer \
    && install --directory --owner fuzzer /results
ENV PATH=/opt/venv/bin:${PATH}

ARG DEVICE=cpu
# PyTorch's own index of CPU wheels. PyPI's torch brings several GB of CUDA libraries.
ARG TORCH_CPU_INDEX=
COPY pyproject.toml constraints.txt docker/install-compilers.sh /opt/source/
RUN sh /opt/source/install-compilers.sh

COPY README.md /opt/source/
COPY backends /opt/source/backends
COPY graphgen /opt/source/graphgen
COPY oracles /opt/source/oracles
COPY tensorsmith /opt/source/tensorsmith
RUN pip install --no-cache-dir --no-index --no-deps --no-build-isolation /opt/source \
    && rm -r /opt/source/build

COPY docker/dask.yaml /etc/dask/dask.yaml
# Caches go to the volume that is mounted there, so that they last, and so that any --user can write them.
ENV TENSORSMITH_CACHE=/results/.cache MPLCONFIGDIR=/results/.cache/matplotlib
USER fuzzer
WORKDIR /results
ENTRYPOINT ["tini", "--", "tensorsmith"]
CMD ["--help"]
