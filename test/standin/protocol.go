package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"
)

const (
	unknownCommand = "ERROR no matching command"
	badFormat      = "CLIENT_ERROR bad command line format"
	// A longer lifetime is a Unix time.
	maxRelativeSeconds = 30 * 24 * 60 * 60
)

func (s *server) serve(conn net.Conn) {
	defer s.dismiss(conn)
	if !s.admit(conn) {
		return
	}
	in, out := bufio.NewReader(conn), bufio.NewWriter(conn)
	for {
		line, err := in.ReadString('\n')
		words := strings.Fields(line)
		if err != nil || len(words) == 1 && words[0] == "quit" {
			return
		}
		_, _ = out.WriteString(s.execute(words, in) + "\r\n")
		if in.Buffered() == 0 && out.Flush() != nil {
			return
		}
	}
}

func (s *server) execute(words []string, in io.Reader) string {
	if len(words) == 0 {
		return unknownCommand
	}
	switch command, args := words[0], words[1:]; {
	case command == "get" && len(args) > 0:
		return s.get(args)
	case command == "set" && len(args) == 4:
		return s.set(args, in)
	case command == "delete" && len(args) == 1:
		return either(s.store.delete(args[0]), "DELETED", "NOT_FOUND")
	case command == "flush_all":
		s.store.deleteFunc(func(string) bool { return true })
		return "OK"
	case command == "version":
		return "VERSION 1.15.0-stand-in"
	case command == "stats":
		return s.stats(strings.Join(args, " "))
	case command == "config" && len(args) == 2:
		return s.config(args[0], args[1])
	case command == "shutdown" && len(args) <= 1:
		return s.shutdown(args)
	case s.membership != nil:
		return s.executeClusterCommand(strings.Join(words, " "))
	}
	return unknownCommand
}

func (s *server) get(keys []string) string {
	var reply strings.Builder
	for _, key := range keys {
		if it := s.store.get(key); it != nil {
			fmt.Fprintf(&reply, "VALUE %s %s %d\r\n%s\r\n", key, it.flags, len(it.value), it.value)
		}
	}
	return reply.String() + "END"
}

func (s *server) set(args []string, in io.Reader) string {
	lifetime, lifetimeErr := strconv.ParseInt(args[2], 10, 64)
	size, sizeErr := strconv.Atoi(args[3])
	if lifetimeErr != nil || sizeErr != nil || size < 0 {
		return badFormat
	}
	if size+len(args[0])+itemOverhead > s.maxItemSize {
		_, _ = io.CopyN(io.Discard, in, int64(size)+2)
		return "CLIENT_ERROR object too large for cache"
	}
	data := make([]byte, size+2)
	if _, err := io.ReadFull(in, data); err != nil || string(data[size:]) != "\r\n" {
		return "CLIENT_ERROR bad data chunk"
	}
	it := &item{key: args[0], flags: args[1], value: data[:size]}
	if lifetime > maxRelativeSeconds {
		it.expires = time.Unix(lifetime, 0)
	} else if lifetime > 0 {
		it.expires = time.Now().Add(time.Duration(lifetime) * time.Second)
	}
	s.store.set(it)
	return "STORED"
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
