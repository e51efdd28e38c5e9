package traffic

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

const (
	zipfExponent = 0.99
	zipfBatch    = 200
)

// Readers look keys up by Zipf's law, and store what they miss.
type Readers struct {
	mu   sync.Mutex
	hits []int
	// Stop ends them.
	Stop func()
}

// Read starts readers of so many keys, at up to so many requests a second.
func (c *Cluster) Read(keys, size, perSecond int) *Readers {
	weights, sum := make([]float64, keys), 0.0
	for rank := range weights {
		sum += math.Pow(float64(rank+1), -zipfExponent)
		weights[rank] = sum
	}
	r, worker, random := &Readers{}, c.newClient(c.DialTimeout), rand.New(rand.NewPCG(3, 4))
	pace := time.NewTicker(time.Second * zipfBatch / time.Duration(perSecond))
	c.t.Cleanup(worker.hangUp)
	r.Stop = Repeat(c.t, func(context.Context) {
		<-pace.C
		batch := make([]string, zipfBatch)
		for i := range batch {
			rank, _ := slices.BinarySearch(weights, random.Float64()*sum)
			batch[i] = fmt.Sprint("zipf:", rank)
		}
		found, _ := worker.getAll(batch, size) // To an application an error is a miss.
		missed := slices.DeleteFunc(batch, func(key string) bool { return found[key] })
		_ = worker.setAll(missed, size)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.hits = append(r.hits, zipfBatch-len(missed))
	})
	return r
}

// Requests returns how many there have been.
func (r *Readers) Requests() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.hits) * zipfBatch
}

// HitPercent covers the requests from one count to another.
func (r *Readers) HitPercent(from, to int) float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	var hits int
	batches := r.hits[from/zipfBatch : to/zipfBatch]
	for _, count := range batches {
		hits += count
	}
	return 100 * float64(hits) / float64(len(batches)*zipfBatch)
}
