# shellcheck shell=bash
# Starts programs and waits for them. Their logs go to the folder in "logs".
logs=$STATE/log
declare -A parts

start() {
  "$@" >>"$logs/$1.log" 2>&1 &
  parts[$1]=$!
}

# Each try has a limit of its own, so that one that hangs is made again.
await() {
  local part deadline=$((SECONDS + ${CLUSTER_TIMEOUT:-180}))
  until timeout --verbose 60 "$@" >"$logs/await.log" 2>&1; do
    for part in "${!parts[@]}"; do
      kill -0 "${parts[$part]}" 2>/dev/null || die "$part exited:"$'\n'"$(tail -n 10 "$logs/$part.log")"
    done
    ((SECONDS < deadline)) || die "gave up on '$*': $(cat "$logs/await.log")"
    sleep 0.3
  done
}

render() {
  local template
  for template in "$ROOT/hack/localcluster/$1"/*; do
    [[ -d $template ]] || envsubst <"$template" >"$2/${template##*/}"
  done
}

# start_proxy NODE
start_proxy() {
  start kube-proxy --kubeconfig="$KUBECONFIG" --cluster-cidr=10.88.0.0/16 --conntrack-max-per-core=0 --oom-score-adj=0 --hostname-override="$1"
}

# start_node FOLDER ADDRESS POD_CIDR [RESERVED] makes these namespaces a Kubernetes node.
start_node() {
  NODE_DIR=$1 POD_CIDR=$3 RESERVED=${4:-} render config/node "$1"
  mkdir -p "$1/cni" && mv "$1/bridge.conflist" "$1/cni"
  start containerd --config "$1/containerd.toml"
  await test -S /run/containerd/containerd.sock
  start kubelet --config="$1/kubelet.yaml" --kubeconfig="$KUBECONFIG" --node-ip="$2" --root-dir="$1/kubelet"
  start_proxy "$(hostname)"
}
