#!/bin/sh
# Builds the CPU image with no Docker engine and no registry, and runs a campaign inside it.
# Needs root, buildah and debootstrap. Arguments go to `buildah build`; MIRROR is Debian's.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
export BUILDAH_ISOLATION=chroot
tool() { buildah --storage-driver vfs --root "$work/storage" --runroot "$work/run" "$@"; }

debootstrap --variant=minbase --include=ca-certificates bookworm "$work/debian" ${MIRROR:+"$MIRROR"} >"$work/log"
base=$(tool from scratch)
tool add --quiet "$base" "$work/debian" /
tool config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
tool commit --quiet --rm "$base" localhost/debian
tool build --build-arg BASE=localhost/debian --file docker/Dockerfile --tag localhost/tensorsmith "$@" .

install --directory --owner 10001 "$work/results"
container=$(tool from localhost/tensorsmith)
inside() { tool run --volume "$work/results:/results" "$container" -- "$@"; }
test "$(inside id -u)" = 10001
inside tini -s -- tensorsmith fuzz --backend onnxruntime --backend tvm --backend torch \
    --time "${TIME:-60s}" --out campaign || test $? -eq 1
inside tensorsmith report campaign --out report.html
inside tensorsmith status campaign --json >"$work/status.json"
for compiler in onnxruntime tvm torch; do
    grep -q "\"$compiler:" "$work/status.json" || { echo "no test ran on $compiler" >&2; exit 1; }
done
echo "a campaign ran on all three compilers, as $(inside id -un)"
