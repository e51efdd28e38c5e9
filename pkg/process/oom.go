package process

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// oomKills returns how many processes of this one's cgroup the kernel has killed for lack of memory, or 0 if it does not tell.
func oomKills(root fs.FS) int64 {
	for _, name := range oomCounterFiles(root) {
		text, _ := fs.ReadFile(root, name) // Only one of them exists.
		for line := range strings.Lines(string(text)) {
			if value, ok := strings.CutPrefix(strings.TrimSpace(line), "oom_kill "); ok {
				count, _ := strconv.ParseInt(value, 10, 64)
				return count
			}
		}
	}
	return 0
}

// oomCounterFiles lists where the counter may be. A container sees either the whole hierarchy, or its own cgroup as the top.
func oomCounterFiles(root fs.FS) (names []string) {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		_, membership, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(membership, ":")
		mount, file := "sys/fs/cgroup", "memory.events"
		if slices.Contains(strings.Split(controllers, ","), "memory") { // This is cgroup v1.
			mount, file = "sys/fs/cgroup/memory", "memory.oom_control"
		} else if controllers != "" {
			continue
		}
		names = append(names, path.Join(mount, group, file), path.Join(mount, file))
	}
	return names
}
