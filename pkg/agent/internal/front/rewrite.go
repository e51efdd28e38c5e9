package front

import (
	"bytes"
	"math"
	"strconv"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// CAS tokens stay below 2^63, which Java reads into a long.
const casMask = math.MaxInt64

// appendLine appends a request's line for the server.
func (f *Front) appendLine(to []byte, request *wire.Request) []byte {
	if request.Verb != wire.Cas {
		return request.AppendLine(to)
	}
	token, _ := wire.Unsigned(request.Words[5], math.MaxUint64)
	if token != 0 && token <= casMask {
		token = (token - f.casOffset) & casMask
	}
	to = append(request.AppendWords(append(to, "cas"...), 1, 5), ' ')
	return append(strconv.AppendUint(to, token, 10), "\r\n"...)
}

// appendPiece appends a piece of a reply for the client.
func (c *call) appendPiece(to []byte, piece wire.Piece) []byte {
	switch {
	case piece.Kind == wire.Header && c.verb.ShowsCAS():
		line := piece.Text()
		last := bytes.LastIndexByte(line, ' ') + 1
		token, _ := wire.Unsigned(line[last:], math.MaxUint64)
		if token != 0 { // That is what a server without CAS shows.
			token = (token + c.front.casOffset) & casMask
		}
		return append(strconv.AppendUint(append(to, line[:last]...), token, 10), "\r\n"...)
	case c.verb == wire.Stats && bytes.HasPrefix(piece.Bytes, []byte("STAT ")):
		name := wire.Word(piece.Text(), 1)
		if figure, ours := c.front.connectionFigure(string(name)); ours {
			return append(strconv.AppendInt(append(append(append(to, "STAT "...), name...), ' '), int64(figure), 10), "\r\n"...)
		}
	}
	return append(to, piece.Bytes...)
}

// connectionFigure replaces the server's figures about connections, which are about the front's to it.
func (f *Front) connectionFigure(name string) (figure int, ours bool) {
	switch name {
	case "curr_connections":
		return len(f.clients) - f.relayers, true
	case "total_connections":
		return f.accepted, true
	case "reject_connections":
		return f.rejected, true
	case "cmd_auth":
		return f.logins + f.failedLogins, true
	case "auth_errors":
		return f.failedLogins, true
	case "maxconns", "limit_maxconns":
		return f.config.MaxConnections, true
	}
	return 0, false
}
