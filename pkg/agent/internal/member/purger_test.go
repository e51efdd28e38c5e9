package member

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/front"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
)

func TestAPurgeTakesNoErrorForAnEmptyPage(t *testing.T) {
	ownsNothing := front.NewPlacement(group.Share{}, 0)
	read := func(reply string) (string, string, error) {
		deletions, cursor, err := readDeletions(bufio.NewReader(strings.NewReader(reply)), &ownsNothing, nil)
		return string(deletions), cursor, err
	}
	deletions, cursor, err := read("KEYS 2 17\r\nEND K 0\r\nb\tc L 30\r\nEND\r\n")
	assert.Equal(t, []any{"delete END noreply\r\ndelete b\tc noreply\r\n", "17", nil}, []any{deletions, cursor, err})

	for _, reply := range []string{"SERVER_ERROR out of memory.\r\n", "END\r\n", "KEYS 2 17\r\na K 0\r\n", "KEYS 0 0\r\nERROR\r\n"} {
		_, _, err := read(reply)
		assert.Error(t, err, reply)
	}
}
