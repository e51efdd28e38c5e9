package wire

import "encoding/binary"

const (
	binaryRequest, binaryResponse = 0x80, 0x81
	binaryHeaderSize              = 24
	binaryNotSupported            = 0x83
	binaryRefusal                 = "the binary protocol is not supported here: use the text protocol"
)

// IsBinary reports whether the first bytes of a connection are of the binary protocol.
func IsBinary(input []byte) bool { return len(input) > 0 && input[0] == binaryRequest }

// RefuseBinary returns the answer to the first binary request, or nil until its header is whole.
func RefuseBinary(input []byte) []byte {
	if len(input) < binaryHeaderSize {
		return nil
	}
	header := make([]byte, binaryHeaderSize)
	header[0], header[1] = binaryResponse, input[1]
	binary.BigEndian.PutUint16(header[6:], binaryNotSupported)
	binary.BigEndian.PutUint32(header[8:], uint32(len(binaryRefusal)))
	copy(header[12:16], input[12:16]) // By this the client matches the answer to its request.
	return append(header[:binaryHeaderSize:binaryHeaderSize], binaryRefusal...)
}
