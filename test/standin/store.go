package main

import (
	"container/list"
	"sync"
	"time"
)

const itemOverhead = 64

type item struct {
	key     string
	flags   string
	value   []byte
	expires time.Time
}

func (i *item) size() int { return len(i.key) + len(i.value) + itemOverhead }

// store is an LRU cache.
type store struct {
	mu    sync.Mutex
	items map[string]*list.Element
	order list.List
	limit int
	used  int
	// taken never falls: the real allocator gives nothing back.
	taken     int
	evictions int
}

func newStore(limit int) *store {
	return &store{items: map[string]*list.Element{}, limit: limit}
}

func itemOf(element *list.Element) *item {
	it, _ := element.Value.(*item)
	return it
}

func (s *store) get(key string) *item {
	s.mu.Lock()
	defer s.mu.Unlock()
	element := s.items[key]
	if element == nil {
		return nil
	}
	if it := itemOf(element); !it.expires.IsZero() && !time.Now().Before(it.expires) {
		s.unlink(key)
		return nil
	}
	s.order.MoveToFront(element)
	return itemOf(element)
}

func (s *store) set(it *item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unlink(it.key)
	s.items[it.key] = s.order.PushFront(it)
	for s.used += it.size(); s.used > s.limit; s.evictions++ {
		s.taken = s.limit
		s.unlink(itemOf(s.order.Back()).key)
	}
	s.taken = max(s.taken, s.used)
}

func (s *store) delete(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unlink(key)
}

func (s *store) deleteFunc(doomed func(key string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.items {
		if doomed(key) {
			s.unlink(key)
		}
	}
}

func (s *store) unlink(key string) bool {
	element := s.items[key]
	if element != nil {
		s.used -= itemOf(element).size()
		s.order.Remove(element)
		delete(s.items, key)
	}
	return element != nil
}

func (s *store) resize(limit int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit < s.taken+s.taken/10 {
		return false
	}
	s.limit = limit
	return true
}

func (s *store) figures() (limit, used, items, evictions int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.limit, s.used, len(s.items), s.evictions
}
