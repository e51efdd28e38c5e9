package front

// queue is first in, first out, and allocates only to grow.
type queue[T any] struct {
	ring         []T
	first, count int
}

func (q *queue[T]) len() int { return q.count }

func (q *queue[T]) at(i int) T { return q.ring[(q.first+i)&(len(q.ring)-1)] }

func (q *queue[T]) push(item T) {
	if q.count == len(q.ring) {
		grown := make([]T, max(16, 2*q.count))
		copy(grown[copy(grown, q.ring[q.first:]):], q.ring[:q.first])
		q.ring, q.first = grown, 0
	}
	q.ring[(q.first+q.count)&(len(q.ring)-1)] = item
	q.count++
}

func (q *queue[T]) pop() (item T) {
	item, q.ring[q.first] = q.ring[q.first], item
	q.first, q.count = (q.first+1)&(len(q.ring)-1), q.count-1
	return item
}
