package backup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filesNamed(names ...string) []File {
	sizes := map[string]int64{}
	for _, name := range names {
		sizes[name] = 1
	}
	return backupsAmong(sizes)
}

const (
	first  = "shop/zk-20260101T000000Z.zkbackup"
	second = "shop/zk-20260102T000000Z.zkbackup"
	third  = "shop/zk-20260103T000000Z.zkbackup"
)

func TestAFileFromTheFutureNeverPushesTheCheckedOneOut(t *testing.T) {
	files := filesNamed(first, second, third)
	assert.Equal(t, filesNamed(first), surplus(files, second, 1))
	assert.Equal(t, filesNamed(first), surplus(files, third, 2))
	assert.Equal(t, filesNamed(first, second), surplus(files, third, 0))
	assert.Empty(t, surplus(files, "not listed yet", 1))
}

func TestARestoreTakesTheOneBackupThatANameCanMean(t *testing.T) {
	const namesake, other = "test/zk-20260101T000000Z.zkbackup", "test/other-20250101T000000Z.zkbackup"
	files := filesNamed(first, second, namesake, other, "shop/zk-20269999T000000Z.zkbackup", "notes")
	for wanted, name := range map[string]string{
		first: first, " /" + first + "\n": first, "zk-20260102T000000Z.zkbackup": second, "shop/zk": second, "other": other,
	} {
		chosen, err := choose(files, wanted)
		require.NoError(t, err, wanted)
		assert.Equal(t, name, chosen, wanted)
	}
	for wanted, words := range map[string]string{"": "several", "zk": "several", "zk-20260101T000000Z.zkbackup": "several", third: second} {
		_, err := choose(files, wanted)
		assert.ErrorContains(t, err, words, wanted)
	}
}
