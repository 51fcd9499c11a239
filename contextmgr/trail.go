package contextmgr

import (
	"hash/maphash"
	"sync"
	"unsafe"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
)

const (
	// minTrailMessages is where a history outgrows the processor's cache, and to
	// read it all on every call starts to cost more than the memory of a trail.
	minTrailMessages = 2000
	minTrailText     = 256
)

// A trail is the long strings of a very long history, in order, as its last
// call had them. The same string in the same place need not be hashed again.
// Holding the strings keeps their addresses from being reused.
type trail struct {
	mu          sync.Mutex
	texts       []hashedText
	next, bytes int
}

type hashedText struct {
	text string
	hash uint64
}

func (t *trail) hash(seed maphash.Seed, s string) uint64 {
	if t.next == len(t.texts) {
		t.texts = append(t.texts, hashedText{})
	}
	known := &t.texts[t.next]
	if len(known.text) != len(s) || unsafe.StringData(known.text) != unsafe.StringData(s) {
		*known = hashedText{s, maphash.Comparable(seed, s)}
	}
	t.next, t.bytes = t.next+1, t.bytes+len(s)+int(unsafe.Sizeof(*known))
	return known.hash
}

// trailing returns a hasher for one pass over messages, and a function that ends the pass.
func (m *Manager) trailing(messages []chat.Message, owner uint64) (hasher, func()) {
	h := m.hasher()
	if len(messages) < minTrailMessages {
		return h, func() {}
	}
	// Any message but the first few, which conversations share, tells this one from others.
	key := memo.Key{Owner: owner, Hash: h.message(&messages[minTrailMessages/2]).sum}
	t, ok := m.trails.Get(key)
	if !ok || !t.mu.TryLock() {
		t = new(trail)
		t.mu.Lock()
	}
	t.next, t.bytes, h.trail = 0, 0, t
	return h, func() {
		defer t.mu.Unlock()
		clear(t.texts[t.next:])
		if t.texts = t.texts[:t.next]; !m.trails.Put(key, t, t.bytes) {
			t.texts = nil // the cache may still hold t, at its former size
		}
	}
}
