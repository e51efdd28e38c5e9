# shellcheck shell=bash
# Gives the control plane, or a node beside it, cgroups, mounts and kernel settings of its own.

v1_hierarchies() { awk -F: '$2 != "" {print $2}' /proc/self/cgroup; }
has_cgroup_v2() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

delegate_controllers() { sed 's/[^ ]\+/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"; }

join_cgroup() {
  mkdir -p "$1"
  for file in cpuset.cpus cpuset.mems; do
    has_cgroup_v2 || [[ ! -e $1/$file ]] || cat "$1/../$file" >"$1/$file"
  done
  echo $$ >"$1/cgroup.procs"
}

join_cluster_cgroup() {
  echo "$1" >>"$STATE/cgroups"
  join_cgroup "$1"
}

enter_cgroups() {
  if has_cgroup_v2; then
    # A cgroup that holds processes, as the caller's does, cannot hand controllers down.
    delegate_controllers /sys/fs/cgroup ||
      die "cannot enable the controllers of /sys/fs/cgroup; in a container, first move its processes to a child cgroup"
    join_cluster_cgroup "/sys/fs/cgroup/arcus-$CLUSTER"
    return
  fi
  # Below the caller's own cgroups, so that its limits still bind the node.
  local hierarchy
  for hierarchy in $(v1_hierarchies); do
    join_cluster_cgroup "/sys/fs/cgroup/${hierarchy#name=}$(grep -F ":$hierarchy:" /proc/self/cgroup | cut -d : -f 3)/arcus-$CLUSTER"
  done
}

# Below the cluster's cgroups, and without what the node left there when it last ran.
enter_node_cgroups() {
  local hierarchy cgroup cgroups=()
  for hierarchy in $(v1_hierarchies); do cgroups+=("/sys/fs/cgroup/${hierarchy#name=}/$1"); done
  ! has_cgroup_v2 || cgroups=("/sys/fs/cgroup/$1")
  for cgroup in "${cgroups[@]}"; do
    [[ ! -d $cgroup ]] || find "$cgroup" -depth -type d -exec rmdir {} +
    join_cgroup "$cgroup"
  done
}

mount_cgroups() {
  local hierarchy controller
  if has_cgroup_v2; then
    mount -t sysfs sysfs /sys
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mkdir /sys/fs/cgroup/init && echo $$ >/sys/fs/cgroup/init/cgroup.procs
    delegate_controllers /sys/fs/cgroup
    return
  fi
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for hierarchy in $(v1_hierarchies); do
    mkdir "/sys/fs/cgroup/${hierarchy#name=}"
    mount -t cgroup -o "${hierarchy/#name=/none,name=}" cgroup "/sys/fs/cgroup/${hierarchy#name=}"
    [[ $hierarchy != *,* ]] || for controller in ${hierarchy//,/ }; do ln -s "$hierarchy" "/sys/fs/cgroup/$controller"; done
  done
  # Or each thread of the node's own programs would weigh half as much as all pods together.
  mkdir /sys/fs/cgroup/cpu/init && echo $$ >/sys/fs/cgroup/cpu/init/cgroup.procs
}

isolate() {
  local folder setting file
  mount --make-rshared /
  mount_cgroups
  for folder in /run /var/log /var/lib; do mount -t tmpfs tmpfs $folder; done
  # It may have been a link into /run.
  [[ -e /etc/resolv.conf ]] || install -D /dev/null "$(readlink -m /etc/resolv.conf)"
  mount --bind "$STATE/resolv.conf" /etc/resolv.conf

  # The kubelet would write these machine-wide settings.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=$(mktemp -p /run)
    echo "${setting#*=}" >"$file"
    [[ ! -e /proc/sys/${setting%=*} ]] || mount --bind "$file" "/proc/sys/${setting%=*}"
  done

  unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
  export SSL_CERT_FILE=$STATE/tls.crt
  hostname "$1"
  ip link set lo up
  sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1 || die "load the br_netfilter kernel module"
}
