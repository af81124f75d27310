#!/bin/sh
# The large downloads, in a layer of their own. DEVICE and TORCH_CPU_INDEX come from the Dockerfile.
set -eu
pins=$(dirname "$0")/constraints.txt
pinned() { pip install --no-cache-dir --constraint "$pins" "$@"; }

case $DEVICE in
cpu)
    pinned --no-deps ${TORCH_CPU_INDEX:+--index-url "$TORCH_CPU_INDEX"} torch
    pinned torch triton apache-tvm onnxruntime
    ;;
cuda)
    # Both packages own the module `onnxruntime`, so the GPU's must be written last.
    pinned torch apache-tvm onnxruntime
    pinned --no-deps "$(sed -n 's/^onnxruntime==/onnxruntime-gpu==/p' "$pins")"
    pinned nvidia-cudnn-cu13
    ;;
*)
    echo "DEVICE must be cpu or cuda, not $DEVICE" >&2
    exit 2
    ;;
esac
