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

func isWrite(words []string) bool {
	if kinds[words[0]].name != "" {
		return len(words) > 1 && words[1] != "get" && words[1] != "gbp"
	}
	return slices.Contains([]string{"set", "append", "incr", "delete", "setattr", "touch", "flush_all", "scrub"}, words[0])
}

// write answers once every slave has done the same.
func (r *replica) write(words []string, data []byte) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.role != "M" {
		if master, _, _ := strings.Cut(r.members[0], "^"); len(r.members) > 2 {
			return "REPL_SLAVE " + master
		}
		return "REPL_SLAVE"
	}
	reply := r.apply(words, data)
	r.slaves = slices.DeleteFunc(r.slaves, func(slave net.Conn) bool { return !send(slave, r.journal[len(r.journal)-1]) })
	return reply
}

// apply keeps every write, which is how a new slave gets the data.
func (r *replica) apply(words []string, data []byte) string {
	request := strings.Join(words, " ") + "\r\n"
	if data != nil {
		request += string(data) + "\r\n"
	}
	if words[0] == "flush_all" {
		r.journal = nil
	}
	r.journal = append(r.journal, request)
	return r.server.dispatch(words, data)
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
	words := strings.Fields(line)
	var data []byte
	if len(words) > 0 {
		data, _ = r.server.readData(words, in)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.master != master:
	case err != nil:
		r.dropLinks()
	case len(words) == 0:
		_, _ = master.Write([]byte{0})
	default:
		r.apply(words, data)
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
