package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"time"
)

const slavePatience = 10 * time.Second

// write answers once every slave has done the same.
func (r *replica) write(command *request) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.role != "M" {
		if master, _, _ := strings.Cut(r.members[0], "^"); len(r.members) > 2 {
			return "REPL_SLAVE " + master
		}
		return "REPL_SLAVE"
	}
	reply := r.apply(command)
	r.slaves = slices.DeleteFunc(r.slaves, func(slave net.Conn) bool { return !send(slave, r.journal[len(r.journal)-1]) })
	return reply
}

// apply keeps every write, which is how a new slave gets the data.
func (r *replica) apply(command *request) string {
	text := strings.Join(command.words, " ") + crlf
	if command.size > 0 && !command.dataRefused {
		text += command.data + crlf
	}
	if slices.Equal(command.words, []string{"flush_all"}) {
		r.journal = nil
	}
	r.journal = append(r.journal, text)
	return command.perform()
}

// send ends the requests with an empty line, which the slave answers with one byte.
func send(slave net.Conn, requests string) (confirmed bool) {
	_ = slave.SetDeadline(time.Now().Add(slavePatience))
	_, err := io.WriteString(slave, requests+"\r\n")
	if err == nil {
		_, err = slave.Read(make([]byte, 1))
	}
	if err != nil {
		_ = slave.Close()
	}
	return err == nil
}

func (r *replica) listenForSlaves() error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp4", r.listenAddress)
	if err != nil {
		return err
	}
	go func() {
		for {
			if slave, err := listener.Accept(); err == nil {
				r.admit(slave)
			}
		}
	}()
	return nil
}

func (r *replica) admit(slave net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.role != "M" {
		_ = slave.Close()
	} else if send(slave, "flush_all\r\n"+strings.Join(r.journal, "")) {
		r.slaves = append(r.slaves, slave)
	}
}

func (r *replica) copyMaster(address string) (err error) {
	if r.master != nil {
		return nil
	}
	if r.master, err = (&net.Dialer{Timeout: time.Second}).DialContext(context.Background(), "tcp4", address); err != nil {
		return err
	}
	go func(master net.Conn) {
		for in := bufio.NewReader(master); r.copyNext(master, in); {
			continue
		}
	}(r.master)
	return nil
}

func (r *replica) copyNext(master net.Conn, in *bufio.Reader) (linked bool) {
	line, err := in.ReadString('\n')
	command := r.server.parse(wordsOf(line))
	if err == nil && !command.dataRefused {
		_, err = command.readData(in)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.master != master:
	case err != nil:
		r.dropLinks()
	case line == crlf:
		_, _ = master.Write([]byte{0})
	default:
		r.apply(command)
	}
	return r.master == master
}

func (r *replica) dropLinks() {
	for _, link := range append(r.slaves, r.master) {
		if link != nil {
			_ = link.Close()
		}
	}
	r.slaves, r.master = nil, nil
}
