package poll

import (
	"errors"
	"os"
	"syscall"
	"time"
)

type kernel struct {
	epoll  int
	events [256]syscall.EpollEvent
}

// open returns the two ends of a pipe too.
func (k *kernel) open() (ear, bell int, err error) {
	if k.epoll, err = syscall.EpollCreate1(syscall.EPOLL_CLOEXEC); err != nil {
		return 0, 0, os.NewSyscallError("epoll_create1", err)
	}
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_NONBLOCK|syscall.O_CLOEXEC); err != nil {
		k.close()
		return 0, 0, os.NewSyscallError("pipe2", err)
	}
	return ends[0], ends[1], nil
}

func (k *kernel) close() { _ = syscall.Close(k.epoll) }

// watch takes out a descriptor that is of no interest, since a hang-up on it would be reported again and again.
func (k *kernel) watch(fd int, before, wanted interest) error {
	event, operation := syscall.EpollEvent{Fd: int32(fd)}, syscall.EPOLL_CTL_MOD //nolint:gosec // A descriptor is a C int.
	if wanted.read {
		event.Events |= syscall.EPOLLIN
	}
	if wanted.write {
		event.Events |= syscall.EPOLLOUT
	}
	if before == (interest{}) {
		operation = syscall.EPOLL_CTL_ADD
	} else if wanted == (interest{}) {
		operation = syscall.EPOLL_CTL_DEL
	}
	return os.NewSyscallError("epoll_ctl", syscall.EpollCtl(k.epoll, operation, fd, &event))
}

func (k *kernel) wait(timeout time.Duration, visit func(fd int, ready interest)) error {
	n, err := syscall.EpollWait(k.epoll, k.events[:], int((max(timeout, 0)+time.Millisecond-1)/time.Millisecond))
	if err != nil && !errors.Is(err, syscall.EINTR) {
		return os.NewSyscallError("epoll_wait", err)
	}
	const broken = syscall.EPOLLHUP | syscall.EPOLLERR
	for _, event := range k.events[:max(n, 0)] {
		visit(int(event.Fd), interest{read: event.Events&(syscall.EPOLLIN|broken) != 0, write: event.Events&(syscall.EPOLLOUT|broken) != 0})
	}
	return nil
}

func dialUnix(path string) (int, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	if err := syscall.Connect(fd, &syscall.SockaddrUnix{Name: path}); err != nil {
		_ = syscall.Close(fd)
		return 0, err
	}
	return fd, nil
}

func duplicate(fd uintptr) (int, error) {
	copied, _, errno := syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_DUPFD_CLOEXEC, 0)
	if errno != 0 {
		return 0, os.NewSyscallError("fcntl", errno)
	}
	return int(copied), nil
}
