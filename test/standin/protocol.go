package main

import (
	"bufio"
	"io"
	"net"
	"strconv"
	"strings"
)

const (
	unknownCommand = "ERROR no matching command"
	badFormat      = "CLIENT_ERROR bad command line format"
	notFound       = "NOT_FOUND"
	typeMismatch   = "TYPE_MISMATCH"
)

func (s *server) serve(conn net.Conn) {
	defer s.dismiss(conn)
	if !s.admit(conn) {
		return
	}
	out := bufio.NewWriter(conn)
	defer out.Flush()
	in := bufio.NewReader(flushingReader{conn, out})
	for {
		line, err := in.ReadString('\n')
		words := strings.Fields(line)
		if err != nil || len(words) == 1 && words[0] == "quit" {
			return
		}
		s.bytesRead.Add(int64(len(line)))
		silent := len(words) > 2 && words[len(words)-1] == "noreply"
		if silent {
			words = words[:len(words)-1]
		}
		if reply := s.execute(words, in); !silent {
			written, _ := out.WriteString(reply + "\r\n")
			s.bytesWritten.Add(int64(written))
		}
	}
}

// flushingReader sends the replies so far before it waits for more requests.
type flushingReader struct {
	in  io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}

func (s *server) execute(words []string, in io.Reader) string {
	if len(words) == 0 {
		return unknownCommand
	}
	data, refusal := s.readData(words, in)
	if refusal != "" {
		return refusal
	}
	if s.replica != nil && isWrite(words) {
		return s.replica.write(words, data)
	}
	return s.dispatch(words, data)
}

func (s *server) dispatch(words []string, data []byte) string {
	if reply := s.executeOnItems(words[0], words[1:], data); reply != "" {
		return reply
	}
	switch command, args := words[0], words[1:]; {
	case command == "flush_all":
		s.store.sweep(func(string) bool { return true })
		return "OK"
	case command == "flush_prefix" && len(args) == 1:
		var found bool
		s.store.sweep(func(key string) bool {
			found = found || prefixOf(key) == args[0]
			return prefixOf(key) == args[0]
		})
		return either(found, "OK", notFound)
	case command == "version":
		return "VERSION " + version
	case command == "stats":
		return s.stats(strings.Join(args, " "))
	case command == "config" && len(args) == 2:
		return s.config(args[0], args[1])
	case command == "shutdown" && len(args) <= 1:
		return s.shutdown(args)
	case s.replica != nil && command == "scrub":
		return s.replica.scrub()
	case s.replica != nil && strings.Join(words, " ") == "replication switchover":
		return s.replica.switchOver()
	case s.membership != nil:
		return s.executeClusterCommand(strings.Join(words, " "))
	}
	return unknownCommand
}

// readData reads the data that follows a command's line, if it has any.
func (s *server) readData(words []string, in io.Reader) (data []byte, refusal string) {
	limit, tooLarge := maxElementSize, "CLIENT_ERROR too large value"
	switch {
	case len(words) == 5 && (words[0] == "set" || words[0] == "append"):
		limit, tooLarge = s.maxItemSize-len(words[1])-itemOverhead, "CLIENT_ERROR object too large for cache"
	case len(words) < 4 || words[1] != "insert" || kinds[words[0]].name == "":
		return nil, ""
	}
	size, err := strconv.Atoi(words[len(words)-1])
	if err != nil || size < 0 {
		return nil, badFormat
	}
	if size > limit {
		_, _ = io.CopyN(io.Discard, in, int64(size)+2)
		return nil, tooLarge
	}
	data = make([]byte, size+2)
	if _, err := io.ReadFull(in, data); err != nil || string(data[size:]) != "\r\n" {
		return nil, "CLIENT_ERROR bad data chunk"
	}
	return data[:size], ""
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
