package traffic

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALedgerAdmitsOnlyWhatWasWritten(t *testing.T) {
	value := &account{kind: "set", acknowledged: []string{"2"}, doubtful: []string{"3"}}
	list := &account{kind: "lop", acknowledged: []string{"1", "3"}, doubtful: []string{"2"}}
	for _, test := range []struct {
		account *account
		reply   []string
		admits  bool
	}{
		{value, []string{"VALUE", "2"}, true},
		{value, []string{"VALUE", "3"}, true},
		{value, []string{"VALUE", "1"}, false},
		{value, nil, false},
		{list, []string{"VALUE", "1 1", "1 3"}, true},
		{list, []string{"VALUE", "1 1", "1 2", "1 3"}, true},
		{list, []string{"VALUE", "1 1", "1 2"}, false},
		{list, []string{"VALUE", "1 3", "1 1"}, false},
		{list, []string{"VALUE", "1 1", "1 3", "1 3"}, false},
		{list, []string{"NOT_FOUND"}, false},
	} {
		assert.Equal(t, test.admits, test.account.admits(test.reply), test.reply)
	}
}
