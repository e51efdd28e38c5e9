//go:build !portable

package poll

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// kernel waits with epoll. Another goroutine wakes it through a pipe.
type kernel struct {
	epoll, ear, bell int
	events           [256]syscall.EpollEvent
	sockets          []*Socket
}

func (k *kernel) open() (err error) {
	if k.epoll, err = syscall.EpollCreate1(syscall.EPOLL_CLOEXEC); err != nil {
		return os.NewSyscallError("epoll_create1", err)
	}
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_NONBLOCK|syscall.O_CLOEXEC); err != nil {
		Discard(k.epoll)
		return os.NewSyscallError("pipe2", err)
	}
	k.ear, k.bell = ends[0], ends[1]
	if err = k.watch(k.ear, interest{}, interest{read: true}); err != nil {
		k.close()
	}
	return err
}

func (k *kernel) close() {
	for _, s := range k.sockets {
		if s != nil {
			s.Close()
		}
	}
	for _, fd := range []int{k.ear, k.bell, k.epoll} {
		Discard(fd)
	}
}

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

func (k *kernel) ring() { _, _ = syscall.Write(k.bell, []byte{0}) } // It fails only if the bell is ringing already.

func (k *kernel) wait(timeout time.Duration, rung func()) error {
	n, err := syscall.EpollWait(k.epoll, k.events[:], int((max(timeout, 0)+time.Millisecond-1)/time.Millisecond))
	if err != nil && !errors.Is(err, syscall.EINTR) {
		return os.NewSyscallError("epoll_wait", err)
	}
	const broken = syscall.EPOLLHUP | syscall.EPOLLERR
	for _, event := range k.events[:max(n, 0)] {
		if fd := int(event.Fd); fd == k.ear {
			var rings [64]byte
			_, _ = syscall.Read(fd, rings[:]) // What matters has been posted.
			rung()
		} else if s := k.sockets[fd]; s != nil {
			s.tell(interest{read: event.Events&(syscall.EPOLLIN|broken) != 0, write: event.Events&(syscall.EPOLLOUT|broken) != 0})
		}
	}
	return nil
}
