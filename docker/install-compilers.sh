#!/bin/sh
# The large downloads, in a layer that a change of the source does not rebuild.
# COMPILERS, DEVICE and TORCH_CPU_INDEX come from the Dockerfile.
set -eu
cd "$(dirname "$0")"
fail() { echo "error: $1" >&2; exit 2; }
[ "$DEVICE" = cpu ] || [ "$DEVICE" = cuda ] || fail "DEVICE must be cpu or cuda, not $DEVICE"

extras="--extra cluster" backends=""
for name in $(echo "$COMPILERS" | tr , ' '); do
    case $name in
    onnxruntime) backends="$backends --backend $name" ;;
    torch) backends="$backends --backend $name" extras="$extras --extra torch --extra triton" ;;
    triton | cluster) extras="$extras --extra $name" ;;
    *) backends="$backends --backend $name" extras="$extras --extra $name" ;; # uv refuses a wrong one
    esac
done
[ -n "$backends" ] || fail 'COMPILERS must name a compiler, as in COMPILERS="onnxruntime tvm"'
echo "$backends" >/opt/backend-flags # for compose.yaml

# The base's own certificates, which may include a proxy's.
export PIP_CERT=/etc/ssl/certs/ca-certificates.crt SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
pip install --no-cache-dir --constraint constraints.txt uv
pinned() { uv pip install --python /opt/venv --no-cache --constraints constraints.txt "$@"; }

case $DEVICE,$extras in
cpu,*torch*) [ -z "$TORCH_CPU_INDEX" ] || pinned --no-deps --default-index "$TORCH_CPU_INDEX" torch ;;
esac
if [ "$DEVICE" = cuda ]; then
    # Both packages own the module `onnxruntime`, so the CPU's is left out.
    echo onnxruntime >excluded.txt
    gpu=$(sed -n 's/^onnxruntime==/onnxruntime-gpu[cuda,cudnn]==/p' constraints.txt)
    extras="$extras --excludes excluded.txt $gpu"
fi
set -f
# The image's user cannot write bytecode. setuptools builds tensorsmith in the next layer.
pinned --compile-bytecode --requirements pyproject.toml $extras setuptools
pip uninstall --yes uv
