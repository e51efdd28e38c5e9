package zkmember

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// After its header, a transaction log has records, and then zeros. A record is an Adler-32 checksum in 8 bytes, a length in 4,
// so many bytes, and a mark. ZooKeeper refuses a wrong checksum. But it takes a wrong length or mark for the end of the file,
// and silently starts without the transactions that follow.
const (
	recordHeaderSize = 12
	recordMark       = 'B'
	// So far past a break, whole records are looked for.
	searchWindow = 4 << 20
	// A write that a power failure cut short leaves zeros up to the end of a sector, and perhaps later sectors of its batch.
	// None of that was acknowledged.
	sectorSize, tornZeros = 512, 16
)

// checkLogs returns a damageError if ZooKeeper would lose transactions without a word.
func (d disk) checkLogs() error {
	for _, name := range d.neededLogs() {
		file, err := os.Open(d.path(name))
		if err != nil {
			return err
		}
		offset, broken, err := findBreak(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		if broken {
			return damageError(fmt.Sprintf("transaction log %s breaks off at byte %d, before its end", path.Base(name), offset))
		}
	}
	return nil
}

// neededLogs returns those that may hold transactions that the newest snapshot lacks.
func (d disk) neededLogs() []string {
	var snapshot uint64
	for _, name := range d.glob(snapshotFiles) {
		if d.isWholeSnapshot(name) {
			snapshot = max(snapshot, zxidOf(name))
		}
	}
	logs := d.glob(logFiles)
	slices.SortFunc(logs, func(a, b string) int { return cmp.Compare(zxidOf(a), zxidOf(b)) })
	for len(logs) > 1 && zxidOf(logs[1]) <= snapshot {
		logs = logs[1:]
	}
	return logs
}

func zxidOf(name string) uint64 {
	zxid, _ := strconv.ParseUint(strings.Split(path.Base(name), ".")[1], 16, 64) // ZooKeeper passes over any other name too.
	return zxid
}

// findBreak returns where ZooKeeper stops reading a log, and whether transactions follow there.
func findBreak(log io.ReaderAt) (offset int64, broken bool, err error) {
	offset = logHeaderSize
	for records := bufio.NewReader(io.NewSectionReader(log, offset, 1<<62)); ; {
		size, err := skipRecord(records)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, false, err
		}
		if size == 0 {
			break
		}
		offset += size
	}
	rest := make([]byte, searchWindow)
	length, err := log.ReadAt(rest, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, false, err
	}
	return offset, hasLaterRecord(rest[:length], offset), nil
}

// skipRecord returns 0 where there is none.
func skipRecord(records *bufio.Reader) (size int64, err error) {
	header, err := records.Peek(recordHeaderSize)
	if err != nil || lengthIn(header) <= 0 {
		return 0, err
	}
	skipped, err := records.Discard(recordHeaderSize + lengthIn(header))
	if err != nil {
		return 0, err
	}
	if mark, err := records.ReadByte(); err != nil || mark != recordMark {
		return 0, err
	}
	return int64(skipped) + 1, nil
}

func lengthIn(header []byte) int { return int(int32(binary.BigEndian.Uint32(header[8:]))) } //nolint:gosec // Java's is signed.

// hasLaterRecord takes the bytes from a break on.
func hasLaterRecord(rest []byte, offset int64) bool {
	for i, zeros := 1, 0; i+recordHeaderSize < len(rest); i++ {
		if zeros++; rest[i-1] != 0 {
			zeros = 0
		}
		length, body := lengthIn(rest[i:]), rest[i+recordHeaderSize:]
		if length > 0 && length < len(body) && body[length] == recordMark &&
			binary.BigEndian.Uint32(rest[i:]) == 0 && binary.BigEndian.Uint32(rest[i+4:]) == adler32.Checksum(body[:length]) {
			return true
		}
		if (offset+int64(i))%sectorSize == 0 && zeros >= tornZeros {
			break
		}
	}
	return false
}
