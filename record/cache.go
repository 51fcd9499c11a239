package record

import (
	"container/list"
	"context"
	"sync"

	"github.com/winnow/winnow/chat"
)

// slotOverhead is what a cached conversation takes before its first message.
const slotOverhead = 1024

// A cache keeps the trees of the conversations last used. Dropping a tree that
// is in use is harmless: two copies settle their writes as two replicas do.
type cache struct {
	limit int64

	mu    sync.Mutex
	size  int64
	slots map[chat.Scope]*list.Element
	order list.List // of *slot, the most recently used in front
}

type slot struct {
	key  chat.Scope
	size int64
	lock chan struct{} // guards tree, and unlike a mutex can be given up on
	tree tree
}

func newCache(limit int64) *cache {
	return &cache{limit: limit, slots: map[chat.Scope]*list.Element{}}
}

// with gives f the tree of scope's conversation to itself.
func (c *cache) with(ctx context.Context, scope chat.Scope, f func(*tree) error) error {
	e := c.get(chat.Scope{User: scope.User, Session: scope.Session})
	s := e.Value.(*slot)
	select {
	case s.lock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		c.resize(e, slotOverhead+s.tree.size)
		<-s.lock
	}()
	return f(&s.tree)
}

func (c *cache) get(key chat.Scope) *list.Element {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.slots[key]
	if e == nil {
		s := &slot{key: key, lock: make(chan struct{}, 1)}
		s.tree.reset()
		e = c.order.PushFront(s)
		c.slots[key] = e
	}
	c.order.MoveToFront(e)
	return e
}

func (c *cache) resize(e *list.Element, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := e.Value.(*slot); c.slots[s.key] == e {
		c.size += size - s.size
		s.size = size
	}
	for c.size > c.limit && c.order.Len() > 1 {
		oldest := c.order.Remove(c.order.Back()).(*slot)
		delete(c.slots, oldest.key)
		c.size -= oldest.size
	}
}
