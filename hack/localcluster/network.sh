# shellcheck shell=bash
# The cluster's network is the bridge cni0. A single node's pods are on it. Of several nodes, number N is on it as
# 10.88.0.1N, and routes to its own pods in 10.88.N.0/24.

export CONTROL_IP=10.88.0.1
control_mac=02:00:00:88:00:01

node_ip() { echo "10.88.0.1$1"; }
node_mac() { echo "02:00:00:88:00:1$1"; }
pod_cidr() { echo "10.88.$1.0/24"; }

create_bridge() {
  ip link add cni0 address $control_mac type bridge
  ip address add "$CONTROL_IP/16" dev cni0
  ip link set cni0 up
  ip route add default dev cni0
  ((NODES == 1)) || routes_to_nodes cni0 | ip -batch -
}

# routes_to_nodes DEVICE [EXCEPT] prints commands for ip. Neighbours are permanent, so that a lost node is silent:
# an unanswered ARP request would become "no route to host".
routes_to_nodes() {
  local peer
  for peer in $(seq "$NODES"); do
    [[ $peer != "${2:-}" ]] || continue
    echo "neighbour add $(node_ip "$peer") lladdr $(node_mac "$peer") dev $1 nud permanent"
    echo "route add $(pod_cidr "$peer") via $(node_ip "$peer")"
  done
}

wire_node() {
  ip netns add "node-$1"
  ip link add "node-$1" up master cni0 type veth peer eth0 address "$(node_mac "$1")" netns "node-$1"
  ip -netns "node-$1" -batch - <<END
address add $(node_ip "$1")/24 dev eth0
link set eth0 up
link add cni0 up address 02:00:00:88:0$1:01 type bridge
address add 10.88.$1.1/24 dev cni0
neighbour add $CONTROL_IP lladdr $control_mac dev eth0 nud permanent
route add default via $CONTROL_IP
$(routes_to_nodes eth0 "$1")
END
}

unwire_node() {
  ip link delete "node-$1"
  ip netns delete "node-$1"
}
