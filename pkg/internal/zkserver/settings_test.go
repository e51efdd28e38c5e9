package zkserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheHeapIsWhatTheJVMWouldMakeOfTheOptions(t *testing.T) {
	for _, test := range []struct {
		tool, flags string
		want        int64
	}{
		{"", "-Dx=1 -Xms64m -XX:MaxRAMPercentage=lots", 0},
		{"", "-XX:MaxRAMPercentage=40", 400},
		{"-XX:MaxRAMPercentage=10", "\t-XX:MaxRAMPercentage=62.5\r\n", 625},
		{"-Xmx1G", "-XX:MaxRAMPercentage=40", 1024},
		{"-Xmx1g", "-XX:MaxHeapSize=307200k", 300},
		{"-XX:MaxRAMFraction=2", "", 500},
		{"-XX:MaxRAM=400m", "", 100},
		{"-XX:MaxRAM=400m", "-XX:MaxRAMPercentage=50", 200},
	} {
		env := map[string]string{"JAVA_TOOL_OPTIONS": test.tool, "JVMFLAGS": test.flags}
		assert.Equal(t, test.want, ReadOptions(func(name string) string { return env[name] }).HeapMebibytes(1000<<20), test)
	}
}

func FuzzAHeapIsNeverNegative(f *testing.F) {
	f.Add("-XX:MaxRAM=1t -XX:MaxRAMFraction=0.5 -Xmx0")
	f.Fuzz(func(t *testing.T, flags string) {
		assert.GreaterOrEqual(t, ReadOptions(func(string) string { return flags }).HeapMebibytes(1<<30), int64(0))
	})
}
