package gateway

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-zookeeper/zk"
)

// From ZooKeeper's protocol, in which numbers are big-endian, and frames and texts begin with their lengths.
const (
	opCreate, opCreate2             = 1, 15
	opGetData                       = 4
	opGetChildren, opGetChildren2   = 8, 12
	opAuth, authXID                 = 100, -4
	codeNoNode                      = -101
	numberSize, zxidSize, statsSize = 4, 8, 68

	maxFrameSize = 4 << 20
)

var errFrameTooLarge = errors.New("a frame is too large")

func readFrame(from io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(from, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxFrameSize {
		return nil, errFrameTooLarge
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(from, frame)
	return frame, err
}

func writeFrame(to io.Writer, frame []byte) error {
	_, err := to.Write(encoder{}.text(string(frame)))
	return err
}

type encoder []byte

func (e encoder) number(n int) encoder {
	return binary.BigEndian.AppendUint32(e, uint32(n)) //nolint:gosec // Negative numbers are meant to wrap.
}

func (e encoder) text(s string) encoder { return append(e.number(len(s)), s...) }

func (e encoder) zeros(count int) encoder { return append(e, make([]byte, count)...) }

// decoder gives zero values once its frame has turned out to be too short.
type decoder struct {
	rest  []byte
	short bool
}

func (d *decoder) take(size int) (taken []byte) {
	if d.short = d.short || size > len(d.rest); !d.short {
		taken, d.rest = d.rest[:size], d.rest[size:]
	}
	return taken
}

func (d *decoder) number() int {
	if taken := d.take(numberSize); taken != nil {
		return int(int32(binary.BigEndian.Uint32(taken))) //nolint:gosec // It is a signed number.
	}
	return 0
}

// text takes the length -1, which stands for none, as 0.
func (d *decoder) text() string { return string(d.take(max(0, d.number()))) }

// request is the beginning of a frame from a client. Path means something only to operations that have one.
type request struct {
	xid, op int
	path    string
}

func parseRequest(frame []byte) (request, *decoder) {
	d := &decoder{rest: frame}
	return request{xid: d.number(), op: d.number(), path: d.text()}, d
}

// withACL replaces the ACL in a request to create a znode. ZooKeeper is left to refuse one that is malformed.
func withACL(frame []byte, acl []zk.ACL) []byte {
	_, d := parseRequest(frame)
	d.text()
	head := encoder(frame[: len(frame)-len(d.rest) : len(frame)-len(d.rest)])
	for entries := d.number(); entries > 0 && !d.short; entries-- {
		_, _, _ = d.number(), d.text(), d.text()
	}
	if d.short {
		return frame
	}
	head = head.number(len(acl))
	for _, entry := range acl {
		head = head.number(int(entry.Perms)).text(entry.Scheme).text(entry.ID)
	}
	return append(head, d.rest...)
}

func authRequest(name, password string) []byte {
	return encoder{}.number(authXID).number(opAuth).number(0).text("digest").text(name + ":" + password)
}

// replyHeader has the zxid 0, which clients pass over.
func replyHeader(xid, code int) encoder { return encoder{}.number(xid).zeros(zxidSize).number(code) }
