//go:build integration

package backups

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/backup"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// BenchmarkBackup compares 100,000 znodes with 10,000. All are children of one, which is the worst case for memory.
func BenchmarkBackup(b *testing.B) {
	const few, many, rounds = 10_000, 100_000, 3
	s := newScene(b)
	seconds, figures := map[string][]float64{}, map[string]float64{}
	for round := range rounds {
		for _, count := range []int{few, many} {
			s.fill(count, 200)
			for _, verb := range []string{"backup", "restore"} {
				name := fmt.Sprint(verb, "-", count)
				took, mebibytes := s.measure(verb, fmt.Sprint("--s3-prefix=", round, "/", count))
				seconds[name], figures["MiB-"+name] = append(seconds[name], took), max(figures["MiB-"+name], mebibytes)
			}
			require.EqualValues(b, count, s.znodes().Stat(b, "/tree").NumChildren)
		}
	}
	for name, values := range seconds {
		figures["s-"+name] = rig.Median(values)
	}
	s.fill(8, backup.LargestZnode)
	for _, verb := range []string{"backup", "restore"} {
		figures[verb+"-many/few"] = figures[fmt.Sprint("s-", verb, "-", many)] / figures[fmt.Sprint("s-", verb, "-", few)]
		_, figures["MiB-"+verb+"-largest"] = s.measure(verb, "--s3-prefix=largest")
	}
	rig.Report(b, figures)
}

func (s *scene) fill(count, size int) {
	s.restartAllowing("16000000")
	session := s.largeSession()
	require.NoError(s, session.Create(s.Context(), "/tree", nil))
	var batch []zk.CreateRequest
	for i := range count {
		batch = append(batch, zk.CreateRequest{
			Path: fmt.Sprintf("/tree/cache-%06d.cache.shop.svc.cluster.local:11211", i), Data: bytes.Repeat([]byte{byte(i)}, size), Acl: zk.WorldACL(zk.PermAll),
		})
		if len(batch)*size >= 1<<17 || i == count-1 {
			require.NoError(s, session.CreateTogether(s.Context(), batch))
			batch = nil
		}
	}
}

// measure restores into an empty ensemble. It watches the memory, since the figure that wait gives includes the test's own.
func (s *scene) measure(verb, flag string) (seconds, mebibytes float64) {
	if verb == "restore" {
		s.zk.Wipe(s)
	}
	command, started, ended := s.command(verb, flag), time.Now(), make(chan error)
	require.NoError(s, command.Start())
	go func() { ended <- command.Wait() }()
	for {
		select {
		case err := <-ended:
			require.NoError(s, err)
			return time.Since(started).Seconds(), mebibytes
		case <-time.After(5 * time.Millisecond):
			mebibytes = max(mebibytes, rig.PeakMemory(command.Process.Pid))
		}
	}
}
