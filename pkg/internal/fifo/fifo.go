// Package fifo has the queue of the programs that pass requests on.
package fifo

// Queue is first in, first out, and allocates only to grow.
type Queue[T any] struct {
	ring         []T
	first, count int
}

// Len counts the items.
func (q *Queue[T]) Len() int { return q.count }

// At returns an item by its place, which is 0 for the oldest.
func (q *Queue[T]) At(i int) T { return q.ring[(q.first+i)&(len(q.ring)-1)] }

// Push adds the newest item.
func (q *Queue[T]) Push(item T) {
	if q.count == len(q.ring) {
		grown := make([]T, max(16, 2*q.count))
		copy(grown[copy(grown, q.ring[q.first:]):], q.ring[:q.first])
		q.ring, q.first = grown, 0
	}
	q.ring[(q.first+q.count)&(len(q.ring)-1)] = item
	q.count++
}

// Pop removes the oldest item.
func (q *Queue[T]) Pop() (item T) {
	item, q.ring[q.first] = q.ring[q.first], item
	q.first, q.count = (q.first+1)&(len(q.ring)-1), q.count-1
	return item
}
