package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

const (
	opGetData     = 4
	opGetChildren = 8
	opClose       = -11

	readerTimeout = 10 * time.Second
)

// zkReader is a short session that only reads. The Go library will not do here: it lists children with another
// opcode than the real server's library, and tries again where that one gives up. The first fault ends all reading.
type zkReader struct {
	conn   net.Conn
	chroot string
	xid    int32
	// unread is the rest of the last reply.
	unread []byte
	err    error
}

func openReader(address string) *zkReader {
	target := parseEnsemble(address)
	z := &zkReader{chroot: target.chroot}
	for _, server := range target.servers {
		if z.conn, z.err = (&net.Dialer{Timeout: readerTimeout}).DialContext(context.Background(), "tcp", server); z.err == nil {
			break
		}
	}
	const protocol, lastZxid, session, readOnly = int32(0), int64(0), int64(0), false
	z.exchange(protocol, lastZxid, int32(readerTimeout.Milliseconds()), session, int32(16), [16]byte{}, readOnly)
	return z
}

func (z *zkReader) exchange(fields ...any) {
	if z.err != nil {
		return
	}
	var packet []byte
	for _, field := range fields {
		packet, _ = binary.Append(packet, binary.BigEndian, field)
	}
	_ = z.conn.SetDeadline(time.Now().Add(readerTimeout))
	if _, z.err = z.conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(packet))), packet...)); z.err != nil {
		return
	}
	var size uint32
	if z.err = binary.Read(z.conn, binary.BigEndian, &size); z.err == nil {
		z.unread, z.err = io.ReadAll(io.LimitReader(z.conn, int64(size)))
	}
}

func (z *zkReader) take(size int) []byte {
	if z.err == nil && (size < 0 || size > len(z.unread)) {
		z.err = errors.New("the reply is cut short, or the znode's data is null")
	}
	if z.err != nil {
		return nil
	}
	taken := z.unread[:size]
	z.unread = z.unread[size:]
	return taken
}

func (z *zkReader) number() int {
	if bytes := z.take(4); bytes != nil {
		return int(int32(binary.BigEndian.Uint32(bytes)))
	}
	return 0
}

func (z *zkReader) text() string { return string(z.take(z.number())) }

func (z *zkReader) ask(op int32, path string) {
	const watch, zxidSize = false, 8
	z.xid++
	z.exchange(z.xid, op, int32(len(z.chroot+path)), []byte(z.chroot+path), watch)
	xid := z.number()
	z.take(zxidSize)
	if code := z.number(); z.err == nil && (code != 0 || xid != int(z.xid)) {
		z.err = fmt.Errorf("%s: code %d in reply %d to request %d", path, code, xid, z.xid)
	}
}

func (z *zkReader) data(path string) string {
	z.ask(opGetData, path)
	return z.text()
}

func (z *zkReader) children(path string) (names []string) {
	z.ask(opGetChildren, path)
	for left := z.number(); left > 0 && z.err == nil; left-- {
		names = append(names, z.text())
	}
	return names
}

// close returns the first fault of the reading.
func (z *zkReader) close() error {
	fault := z.err
	if z.conn != nil {
		z.err = nil
		z.exchange(z.xid+1, int32(opClose))
		_ = z.conn.Close()
	}
	return fault
}
