//go:build !linux

package main

// reapOrphansDuring has nothing to do where there are no pods.
func reapOrphansDuring(work func() error) error { return work() }
