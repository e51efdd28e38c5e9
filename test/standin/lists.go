package main

func listInsert(r *request) {
	index := r.signed(r.next(), 32)
	r.expectElement()
	r.onInsert(func(it *item) string {
		count := len(it.elements)
		if distance := either(index < 0, -index-1, index); distance > count || distance >= it.maxCount {
			return outOfRange
		}
		full := it.full()
		if full && it.overflowAction == "error" {
			return overflowed
		}
		r.store.insertElement(it, either(index < 0, count+1+index, index), element{data: r.data})
		// An element added at one end pushes out the other, whatever the overflow action.
		if trimsHead := index == -1 || index != 0 && it.overflowAction == "head_trim"; full {
			r.store.deleteElements(it, either(trimsHead, 0, count))
		}
		return "STORED"
	})
}

// indexes parses a range, whose negative bounds count from the end.
func (r *request) indexes() func(*item) []int {
	fromText, toText := r.bounds()
	from, to := r.signed(fromText, 32), r.signed(toText, 32)
	return func(it *item) []int {
		count := len(it.elements)
		return it.between(either(from < 0, count+from, from), either(to < 0, count+to, to))
	}
}

func listDelete(r *request) {
	places, drop := r.indexes(), r.take("drop")
	r.end()
	r.onCollection(func(it *item) string { return r.store.remove(it, places(it), drop) })
}

func listGet(r *request) {
	places, removal := r.indexes(), r.removal()
	r.end()
	r.onCollection(func(it *item) string { return r.store.fetch(it, places(it), removal, "END") })
}
