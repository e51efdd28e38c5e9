package front

import (
	"bytes"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

const largeKeyBits = 1 << 20

// sizes foresees large replies, which would keep everybody else's waiting on the shared connection. A wrong guess costs only time.
type sizes struct {
	// large has a bit for each key whose value has been seen to be large, once there is one.
	large []uint64
	// largestSmall is the size of the largest other value.
	largestSmall int
}

func (f *Front) largeBit(key []byte) (word *uint64, bit uint64) {
	index := f.hash(key) >> 1 % largeKeyBits
	return &f.large[index/64], 1 << (index % 64)
}

// noteValue takes the size of a value that is being written or read.
func (f *Front) noteValue(key []byte, size int) {
	if size <= maxSharedData {
		f.largestSmall = max(f.largestSmall, size)
		return
	}
	if f.large == nil {
		f.large = make([]uint64, largeKeyBits/64)
	}
	word, bit := f.largeBit(key)
	*word |= bit
}

// noteSmall follows a reply that has turned out small.
func (f *Front) noteSmall(request *wire.Request, data []byte) {
	if f.large == nil || request.Reply != wire.Values {
		return
	}
	for key := range bytes.SplitSeq(request.Keys(data), []byte(" ")) {
		word, bit := f.largeBit(key)
		*word &^= bit
	}
}

// expectsLarge judges a read.
func (f *Front) expectsLarge(request *wire.Request, data []byte) bool {
	if request.Reply != wire.Values {
		return false
	}
	keys := request.Keys(data)
	if request.Key == nil && (bytes.Count(keys, []byte(" "))+1)*f.largestSmall > allowance {
		return true
	}
	if f.large == nil {
		return false
	}
	for key := range bytes.SplitSeq(keys, []byte(" ")) {
		if word, bit := f.largeBit(key); *word&bit != 0 {
			return true
		}
	}
	return false
}

// observe learns from a piece of the reply to a read.
func (f *Front) observe(c *call, piece wire.Piece) {
	if c.shape == wire.Values && piece.Kind == wire.Header && piece.Size > f.largestSmall {
		f.noteValue(wire.Word(piece.Bytes, 1), piece.Size)
	}
	f.sample(c, piece)
}
