package ring

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOwnersMatchTheRealServerAndClient(t *testing.T) {
	data, err := os.ReadFile("testdata/vectors.json")
	require.NoError(t, err)
	var recorded struct {
		Nodes   []string
		Vectors []struct {
			Key, Owner string
			Hash       uint32
		}
	}
	require.NoError(t, json.Unmarshal(data, &recorded))
	require.NotEmpty(t, recorded.Vectors)
	ring := New(recorded.Nodes)
	for _, vector := range recorded.Vectors {
		assert.Equal(t, vector.Hash, Hash(vector.Key), vector.Key)
		assert.Equal(t, vector.Owner, ring.Owner(vector.Key), vector.Key)
	}
}

func TestAJoinMovesKeysOnlyToTheJoiner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for size := 1; size < 20; size++ {
		nodes := make([]string, size+1)
		for i, port := range random.Perm(1000)[:size+1] {
			nodes[i] = fmt.Sprint("127.0.0.1:", port)
		}
		before, after := New(nodes[1:]), New(nodes)
		for range 1000 {
			key := fmt.Sprint(random.Uint64())
			require.Contains(t, []string{before.Owner(key), nodes[0]}, after.Owner(key))
		}
	}
}

func TestAnEmptyRingHasNoOwner(t *testing.T) {
	assert.Empty(t, New(nil).Owner("key"))
}

func TestSharesAreThoseOfTheKeys(t *testing.T) {
	const keys = 100_000
	r, owned := New([]string{"a:1", "b:1", "c:1"}), map[string]float64{}
	for i := range keys {
		owned[r.Owner(strconv.Itoa(i))] += 1.0 / keys
	}
	assert.InDeltaMapValues(t, owned, r.Shares(), 0.005)
}
