package autoscale

// Nodes get about equal shares of the keys, and so of the misses. This leaves room for the difference.
const shareSpread = 2

// settledEvictions returns the evictions a second from before to after, without those that a move which ended before first
// explains. The samples are of the same servers.
//
// After a move, an old node is short of memory for reasons that more nodes do not cure: it may still be full of keys that
// it has given away, while clients store what the cache has had no room for. It then evicts about as many items as a new
// node gains, which has the same share of the keys and room for it. Whether that share fits shows only when it stops gaining.
func settledEvictions(first, before, after Sample) float64 {
	var largestGain, evictions int64
	for name, is := range after.Nodes {
		if was := first.Nodes[name]; is.Evictions == was.Evictions {
			largestGain = max(largestGain, is.Items-was.Items)
		}
	}
	for name, is := range after.Nodes {
		unexplained := is.Evictions - first.Nodes[name].Evictions - shareSpread*largestGain
		evictions += min(max(0, unexplained), is.Evictions-before.Nodes[name].Evictions)
	}
	return float64(evictions) / after.At.Sub(before.At).Seconds()
}
