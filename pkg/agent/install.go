package agent

import (
	"errors"
	"io"
	"os"
)

// Install copies the running program to target, from where a container of another image can run it.
func Install(target string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	source, err := os.Open(self)
	if err != nil {
		return err
	}
	defer source.Close()

	// The init container can run again while the old copy is still being executed.
	partial := target + ".partial"
	copied, err := os.OpenFile(partial, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o755) //nolint:gosec // It is a program.
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err := errors.Join(err, copied.Close()); err != nil {
		return err
	}
	return os.Rename(partial, target)
}
