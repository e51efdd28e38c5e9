package scatter

import (
	"bytes"
	"fmt"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// The server's limits and refusals.
const (
	maxKeys                                   = 10000
	maxTreesOfMultiGet, maxElementsOfMultiGet = 200, 50
	maxElementsOfMerge                        = 2000

	badFormat = "CLIENT_ERROR bad command line format"
	badValue  = "CLIENT_ERROR bad value"
	badChunk  = "CLIENT_ERROR bad data chunk"
)

// Part is the request for one owner's keys.
type Part struct {
	Owner int32
	// Request is a line with its data. A server always answers it, in the given Shape.
	Request []byte
	Shape   wire.Shape
}

// Split returns a part for each owner, in the order of their first keys, or else a refusal without a line break.
func Split(request *wire.Request, data []byte, ownerOf func(key []byte) int32) (parts []Part, refusal string) {
	if refusal = check(request, data); refusal != "" {
		return nil, refusal
	}
	var shares [][][]byte
	places := map[int32]int{}
	for key := range Keys(request, data) {
		owner := ownerOf(key)
		place, known := places[owner]
		if !known {
			place, places[owner] = len(parts), len(parts)
			parts, shares = append(parts, Part{Owner: owner, Shape: shapeOf(request.Verb)}), append(shares, nil)
		}
		shares[place] = append(shares[place], key)
	}
	for i, keys := range shares {
		parts[i].Request = requestFor(request, keys)
	}
	return parts, ""
}

func shapeOf(verb wire.Verb) wire.Shape {
	switch verb {
	case wire.TreeMGet:
		return wire.Trees
	case wire.TreeSMGet:
		return wire.MergedTrees
	}
	return wire.Values
}

func check(request *wire.Request, data []byte) (refusal string) {
	if request.Refusal != "" {
		return request.Refusal
	}
	var found, size, longest int
	for key := range Keys(request, data) {
		found, size, longest = found+1, size+len(key), max(longest, len(key))
	}
	switch {
	case request.Data == 0 && longest > wire.MaxKey:
		return badFormat
	case request.Data == 0:
		return ""
	case !withinLimits(request):
		return badValue
	case found != announcedKeys(request) || longest > wire.MaxKey || !bytes.HasSuffix(data, []byte(lineBreak)),
		size+found-1+len(lineBreak) != request.Data: // One separator stands between two keys, and none elsewhere.
		return badChunk
	case request.Verb.IsCollection() && bytes.Count(data, []byte("\n")) > 1:
		return "CLIENT_ERROR a key has a line break"
	}
	return ""
}

func withinLimits(request *wire.Request) bool {
	keys, size := announcedKeys(request), request.Data-len(lineBreak)
	if keys > min(maxKeys, size/2+1) || size >= keys*(wire.MaxKey+1) {
		return false
	}
	if !request.Verb.IsCollection() {
		return true
	}
	query, _ := request.TreesQuery()
	if request.Verb == wire.TreeMGet {
		return query.Count > 0 && query.Count <= maxElementsOfMultiGet && keys <= maxTreesOfMultiGet
	}
	return query.Count > 0 && query.Offset+query.Count <= maxElementsOfMerge
}

func requestFor(request *wire.Request, keys [][]byte) []byte {
	list := bytes.Join(keys, []byte(" "))
	switch request.Verb {
	case wire.Get, wire.Gets:
		return fmt.Appendf(nil, "%s %s\r\n", request.Verb, list)
	case wire.Gat, wire.Gats:
		return fmt.Appendf(nil, "%s %s %s\r\n", request.Verb, request.Words[1], list)
	}
	line := fmt.Appendf(nil, "%s %d %d", request.Verb, len(list), len(keys))
	switch request.Verb {
	case wire.TreeMGet:
		line = request.AppendWords(line, 4, len(request.Words))
	case wire.TreeSMGet:
		// Any owner may have all the elements that the offset skips.
		query, _ := request.TreesQuery()
		line = fmt.Appendf(line, " %s %d", bytes.Join(query.Condition, []byte(" ")), query.Offset+query.Count)
		if query.Duplicates != nil {
			line = fmt.Appendf(line, " %s", query.Duplicates)
		}
	}
	return fmt.Appendf(line, "\r\n%s\r\n", list)
}
