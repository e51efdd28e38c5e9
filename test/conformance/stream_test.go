//go:build integration

package conformance

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	// Each line holds the digests of a batch and of the replies that ARCUS 1.15.0 gave it.
	digestsFile               = "testdata/digests.txt"
	batches, commandsPerBatch = 50, 2000
)

var record = flag.Bool("record", false, "rewrite "+digestsFile+" from the 1.15 server in ARCUS_HOME")

func (s *lone) maskedReplies(batch []byte) []byte {
	replies, err := commands.Exchange(s.conn, batch)
	require.NoError(s, err)
	return commands.Mask(replies)
}

func TestGeneratedCommands(t *testing.T) {
	var arcus *lone
	if os.Getenv("ARCUS_HOME") != "" {
		arcus = startLone(t, rig.ArcusCommand(t))
		t.Setenv("ARCUS_HOME", "")
	}
	standIn := startLone(t, rig.ArcusCommand(t))
	isNewer := arcus != nil && arcus.minorVersion > recordedMinorVersion
	require.False(t, *record && (arcus == nil || isNewer), "-record needs ARCUS 1.15 in ARCUS_HOME")
	if isNewer {
		compareWithNewer(t, arcus, standIn)
		return
	}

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

// compareWithNewer leaves out what 1.16 has changed: it knows "gat" and "gats", and words some refusals differently.
func compareWithNewer(t *testing.T, arcus, standIn *lone) {
	getAndTouch := regexp.MustCompile(`(?m)^gats? .*\n`)
	generator := commands.New(1)
	generator.WellFormed = true
	for i := range batches {
		batch := getAndTouch.ReplaceAll(generator.Batch(commandsPerBatch), nil)
		want := strings.ReplaceAll(string(arcus.maskedReplies(batch)), "ERROR unknown command", "ERROR no matching command")
		require.Empty(t, commands.Difference([]byte(want), standIn.maskedReplies(batch)), "batch %d", i)
	}
}
