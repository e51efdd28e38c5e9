//go:build !linux

package poll

import (
	"errors"
	"time"
)

// kernel lets the module build elsewhere. Pods run on Linux.
type kernel struct{}

func (*kernel) open() (ear, bell int, err error)              { return 0, 0, errors.ErrUnsupported }
func (*kernel) close()                                        {}
func (*kernel) watch(int, interest, interest) error           { return errors.ErrUnsupported }
func (*kernel) wait(time.Duration, func(int, interest)) error { return errors.ErrUnsupported }
func dialUnix(string) (int, error)                            { return 0, errors.ErrUnsupported }
func duplicate(uintptr) (int, error)                          { return 0, errors.ErrUnsupported }
