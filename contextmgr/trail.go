package contextmgr

import (
	"hash/maphash"
	"slices"
	"sync"
	"unsafe"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
)

const (
	// minTrailMessages is where a history outgrows the processor's cache, and to
	// read it all on every call starts to cost more than the memory of a trail.
	minTrailMessages = 500
	minTrailText     = 256
)

// A trail is a long history as its last call had it. The same string in the same
// place need not be hashed again, nor the same message looked up. Holding the
// strings keeps their addresses from being reused.
type trail struct {
	mu          sync.Mutex
	messages    []hashedMessage
	texts       []hashedText // the long ones, in order
	next, bytes int
}

type hashedMessage struct {
	*facts
	hash uint64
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
	// The task and one later message tell this conversation from others.
	task := max(slices.IndexFunc(messages, func(m chat.Message) bool { return m.Role == chat.RoleUser }), 0)
	key := memo.Key{Owner: owner, Hash: h.message(&messages[task]).message(&messages[minTrailMessages/2]).sum}
	t, ok := m.trails.Get(key)
	if !ok || !t.mu.TryLock() {
		t = new(trail)
		t.mu.Lock()
	}
	t.messages = append(t.messages, make([]hashedMessage, max(len(messages)-len(t.messages), 0))...)
	t.next, t.bytes, h.trail = 0, len(t.messages)*(factsBytes+int(unsafe.Sizeof(hashedMessage{}))), t
	return h, func() {
		defer t.mu.Unlock()
		clear(t.texts[t.next:])
		if t.texts = t.texts[:t.next]; !m.trails.Put(key, t, t.bytes) {
			t.texts, t.messages = nil, nil // the cache may still hold t, at its former size
		}
	}
}
