// Package memo is a cache that is bounded in bytes and cheap to read from many goroutines.
package memo

import "sync"

// shardCount, a power of two, trades lock contention against the largest value that fits: one
// half of one shard.
const shardCount = 16

// entryOverhead is about what a map spends on one entry, slack included.
const entryOverhead = 96

// A Key names a value. Owner keeps users apart, so that a collision of the
// content hash alone cannot hand one user's value to another.
type Key struct{ Owner, Hash uint64 }

// A Cache keeps the values that were used most recently. Each shard has two
// generations: when the young one fills, the old one is dropped whole. That
// comes close to least-recently-used without any bookkeeping on a hit.
type Cache[V any] struct {
	generationBytes int
	shards          []shard[V]
}

type shard[V any] struct {
	mu         sync.Mutex
	young, old map[Key]sized[V]
	youngBytes int
	_          [64]byte // a cache line, so that shards do not share one
}

type sized[V any] struct {
	value V
	bytes int
}

// New returns a cache that holds about maxBytes at most.
func New[V any](maxBytes int) *Cache[V] {
	return &Cache[V]{maxBytes / shardCount / 2, make([]shard[V], shardCount)}
}

// NewLarge is like [New] for a few large values, of up to half of maxBytes.
func NewLarge[V any](maxBytes int) *Cache[V] {
	return &Cache[V]{maxBytes / 2, make([]shard[V], 1)}
}

func (c *Cache[V]) shard(key Key) *shard[V] { return &c.shards[key.Hash&uint64(len(c.shards)-1)] }

// Get returns the value under key, if it is still there.
func (c *Cache[V]) Get(key Key) (V, bool) {
	s := c.shard(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	e, ok := s.young[key]
	if !ok {
		if e, ok = s.old[key]; ok {
			s.put(key, e, c.generationBytes)
		}
	}
	return e.value, ok
}

// Put keeps value, which holds on to the given number of bytes, and reports
// whether it did. It refuses a value that is too large.
func (c *Cache[V]) Put(key Key, value V, bytes int) bool {
	if bytes += entryOverhead; bytes > c.generationBytes {
		return false
	}
	s := c.shard(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(key, sized[V]{value, bytes}, c.generationBytes)
	return true
}

func (s *shard[V]) put(key Key, e sized[V], limit int) {
	if s.young == nil || s.youngBytes+e.bytes-s.young[key].bytes > limit {
		s.old, s.young, s.youngBytes = s.young, map[Key]sized[V]{}, 0
	}
	s.youngBytes += e.bytes - s.young[key].bytes
	s.young[key] = e
}
