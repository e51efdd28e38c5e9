package zkmember

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const recordBytes = 90

func logOf(records int) []byte {
	log, random := []byte("ZKLG\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00"), rand.NewChaCha8([32]byte{})
	for range records {
		body := make([]byte, recordBytes-recordHeaderSize-1)
		_, _ = random.Read(body)
		log = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(log, uint64(adler32.Checksum(body))), uint32(len(body)))
		log = append(append(log, body...), recordMark)
	}
	return append(log, make([]byte, 4096)...)
}

func isBroken(t testing.TB, log []byte) bool {
	_, broken, err := findBreak(bytes.NewReader(log))
	require.NoError(t, err)
	return broken
}

func TestEachOverwriteThatZooKeeperWouldTakeForTheEndIsFound(t *testing.T) {
	const records = 12
	whole := logOf(records)
	for _, patch := range []string{"XXXXXXXX", "\x00\x00\x00\x00\x00\x00\x00\x00", "\x00\x00\x00\x01\x00\x00\x04\x00"} {
		for offset := logHeaderSize; offset+len(patch) < logHeaderSize+(records-1)*recordBytes; offset++ {
			log := slices.Clone(whole)
			copy(log[offset:], patch)
			var framingChanged bool
			for start := logHeaderSize; start < logHeaderSize+records*recordBytes; start += recordBytes {
				framingChanged = framingChanged || lengthIn(log[start:]) != lengthIn(whole[start:]) || log[start+recordBytes-1] != recordMark
			}
			require.Equal(t, framingChanged, isBroken(t, log), "%q at %d", patch, offset)
		}
	}
}

func TestWhatACrashLeavesIsNoDamage(t *testing.T) {
	whole := logOf(20)
	for cut := range logHeaderSize + 3*recordBytes {
		assert.False(t, isBroken(t, whole[:cut]), "cut at %d", cut)
		assert.False(t, isBroken(t, append(slices.Clone(whole[:cut]), make([]byte, 999)...)), "zeros from %d", cut)
	}
	t.Log("a later sector has reached the disk, and an earlier one has not")
	clear(whole[logHeaderSize+2*recordBytes : sectorSize])
	assert.False(t, isBroken(t, whole))
}

func TestOnlyTheLogsThatAStartReadsAreChecked(t *testing.T) {
	broken := logOf(3)
	broken[logHeaderSize+recordBytes-1] = 0
	d := diskWith(t, map[string]string{
		"db/version-2/log.1": string(broken), "db/version-2/log.9": string(logOf(3)), "db/version-2/log.10": string(logOf(3)),
		"db/version-2/snapshot.8": "ZKSN" + snapshotSeal, "db/version-2/snapshot.a": "cut short",
	})
	require.EqualError(t, d.checkLogs(), "transaction log log.1 breaks off at byte 16, before its end")
	require.NoError(t, d.write("db/version-2/snapshot.a", "ZKSN"+snapshotSeal))
	require.NoError(t, d.checkLogs())
}

func FuzzAWholeLogIsNeverBrokenBeforeItsEnd(f *testing.F) {
	f.Add(logOf(2)[logHeaderSize+5 : logHeaderSize+2*recordBytes])
	f.Fuzz(func(t *testing.T, tail []byte) {
		const end = logHeaderSize + 2*recordBytes
		offset, _, err := findBreak(bytes.NewReader(append(logOf(2)[:end], tail...)))
		require.NoError(t, err)
		assert.GreaterOrEqual(t, offset, int64(end))
	})
}
