# shellcheck shell=bash
# Sourced by the scripts beside it. Tools are cached outside the checkout.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
ARCUS_CACHE=${ARCUS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/arcus-operator}
export ROOT ARCUS_CACHE CGO_ENABLED=0 PATH=$ARCUS_CACHE/bin:$PATH:/usr/sbin:/sbin
# Another version of Kubernetes has a folder of its own, so that clusters of both can run side by side.
[[ -z ${ARCUS_KUBERNETES:-} ]] || PATH=$ARCUS_CACHE/kubernetes-$ARCUS_KUBERNETES:$PATH
# As in the Dockerfile, so that every build shares one cache. Data for debuggers would be a fifth of the compiler's work.
export GOFLAGS="-trimpath -buildvcs=false -gcflags=all=-dwarf=false -ldflags=-w"

# Suites run side by side, but they prepare one at a time: they share apt and the cache.
start_preparing() {
  mkdir -p "$ARCUS_CACHE"
  exec 9>"$ARCUS_CACHE/preparing.lock"
  flock 9
}
finish_preparing() { flock --unlock 9; }

copy_checkout() { mkdir -p "$1" && tar -C "$ROOT" --exclude ./.git --exclude ./bin --exclude ./dist -c . | tar -C "$1" -x; }

say() { echo "==> $*" >&2; }
die() {
  echo "${0##*/}: $*" >&2
  exit 1
}
