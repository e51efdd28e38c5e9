//go:build e2e

package soak

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// findProcess returns a process of a name in whose file under /proc some text is, or 0. A hand-over's worker does not count.
func findProcess(name, file, text string) (pid int) {
	folders, _ := filepath.Glob("/proc/[0-9]*") // The pattern is a constant.
	for _, folder := range folders {
		if command, _ := os.ReadFile(folder + "/comm"); string(command) != name+"\n" {
			continue
		}
		content, _ := os.ReadFile(folder + "/" + file)
		arguments, _ := os.ReadFile(folder + "/cmdline")
		if strings.Contains(string(content), text) && len(arguments) > 0 && !strings.Contains(string(arguments), "\x00handover\x00") {
			pid, _ = strconv.Atoi(filepath.Base(folder))
			break
		}
	}
	return pid
}

func processIn(pod *corev1.Pod, name string) (pid int) {
	for _, status := range pod.Status.ContainerStatuses {
		if _, container, _ := strings.Cut(status.ContainerID, "://"); container != "" {
			return findProcess(name, "cgroup", container)
		}
	}
	return 0
}
