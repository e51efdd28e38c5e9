//go:build integration

package conformance

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	newestMinorVersion        = 16
	batches, commandsPerBatch = 50, 2000
)

var record = flag.Bool("record", false, "rewrite the digests of the version that is in ARCUS_HOME")

func (s *lone) maskedReplies(batch []byte) []byte {
	replies, err := commands.Exchange(s.conn, batch)
	require.NoError(s, err)
	return commands.Mask(replies)
}

func TestGeneratedCommands(t *testing.T) {
	var arcus *lone
	if os.Getenv("ARCUS_HOME") != "" {
		arcus = startLone(t, rig.ArcusCommand(t))
	}
	require.False(t, *record && arcus == nil, "-record needs a server in ARCUS_HOME")
	t.Setenv("ARCUS_HOME", "")
	t.Setenv("OLD_ARCUS_HOME", "")
	for _, command := range [][]string{rig.ArcusCommandWithoutSASL(t), rig.ArcusCommand(t)} {
		if standIn := startLone(t, command); arcus == nil || min(arcus.minorVersion, newestMinorVersion) == standIn.minorVersion {
			compareReplies(t, arcus, standIn)
		}
	}
}

// compareReplies holds the stand-in to the recording of the version that it plays, and to a real server unless that is nil.
func compareReplies(t *testing.T, arcus, standIn *lone) {
	// Each line holds the digests of a batch and of the replies that the real server gave it.
	digestsFile := fmt.Sprintf("testdata/digests-1.%d.txt", standIn.minorVersion)
	var digests strings.Builder
	generator := commands.New(1)
	for i := range batches {
		batch := generator.Batch(commandsPerBatch)
		replies := standIn.maskedReplies(batch)
		if arcus != nil {
			require.Empty(t, commands.Difference(arcus.maskedReplies(batch), replies), "batch %d", i)
		}
		fmt.Fprintf(&digests, "%.8x %.8x\n", sha256.Sum256(batch), sha256.Sum256(replies))
	}
	if *record {
		require.NoError(t, os.WriteFile(digestsFile, []byte(digests.String()), 0o600))
	}
	recorded, err := os.ReadFile(digestsFile)
	require.NoError(t, err)
	require.Equal(t, string(recorded), digests.String(),
		"If the first column differs, the generator has changed: run with -record. Else the stand-in is wrong: ARCUS_HOME shows where.")
}
