// Package lru is the in-memory driver. It stays within a number of bytes by
// evicting the records and whole logs that were least recently used.
//
// Readers share no lock: each takes the read lock of one shard, and marks what
// it used with an atomic store. The eviction queue learns of those marks only
// when an item reaches its front.
package lru

import (
	"container/heap"
	"context"
	"fmt"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/winnow/winnow/store/driver"
)

const (
	// shardCount trades idle memory against readers meeting on one lock.
	shardCount = 64
	// itemOverhead is what an item costs beside its bytes, in the worst case:
	// alone in its space, for whose map it then pays.
	itemOverhead = 640
	// entryOverhead is what a log entry costs beside its bytes, in a slice that has just doubled.
	entryOverhead = 112
	// logKey is where a space keeps its log. No record has an empty key.
	logKey = ""
)

// Driver implements [driver.Driver].
type Driver struct {
	limit  int64
	seed   maphash.Seed
	clock  atomic.Int64
	shards [shardCount]shard

	// mu is held by every writer, which may therefore read the shards freely,
	// and locks one only to change it.
	mu    sync.Mutex
	size  int64
	queue queue
}

type shard struct {
	sync.RWMutex
	spaces map[string]map[string]*item
	_      [32]byte // keeps neighbouring locks off one cache line
}

// An item is the unit of eviction: a record, or a log. A log's Version is its id.
type item struct {
	driver.Record
	space   string
	entries []driver.Entry
	end     int64

	size   int64
	used   atomic.Int64
	queued int64 // the value of used that the queue is ordered by
	index  int   // its place in the queue
}

// New returns a driver that holds at most limit bytes.
func New(limit int64) *Driver {
	d := &Driver{limit: limit, seed: maphash.MakeSeed()}
	for i := range d.shards {
		d.shards[i].spaces = map[string]map[string]*item{}
	}
	return d
}

// Close does nothing.
func (*Driver) Close() error { return nil }

// Purge does nothing.
func (*Driver) Purge(context.Context) error { return nil }

func (d *Driver) shard(space string) *shard {
	return &d.shards[maphash.String(d.seed, space)%shardCount]
}

func (d *Driver) find(space, key string) *item { return d.shard(space).spaces[space][key] }

func (d *Driver) touch(it *item) { it.used.Store(d.clock.Add(1)) }

func newItem(space string, r driver.Record) *item {
	return &item{Record: r, space: space, size: int64(itemOverhead + len(space) + len(r.Key) + cap(r.Value))}
}

func sizeOf(entries ...driver.Entry) (size int64) {
	for _, e := range entries {
		size += int64(entryOverhead + cap(e.Value))
	}
	return size
}

// admit refuses what would not fit even with everything else evicted.
func (d *Driver) admit(size int64) error {
	if size > d.limit {
		return fmt.Errorf("%w: %d bytes do not fit in its %d bytes of memory", driver.ErrFull, size, d.limit)
	}
	return nil
}

// insert adds items of one space in one step, in place of any with their keys.
func (d *Driver) insert(space string, items ...*item) {
	s := d.shard(space)
	s.Lock()
	defer s.Unlock()
	for _, it := range items {
		if old := s.spaces[space][it.Key]; old != nil {
			d.unlink(old)
		}
		if s.spaces[space] == nil {
			s.spaces[space] = map[string]*item{}
		}
		s.spaces[space][it.Key] = it
		d.touch(it)
		it.queued = it.used.Load()
		heap.Push(&d.queue, it)
		d.size += it.size
	}
}

func (d *Driver) remove(it *item) {
	s := d.shard(it.space)
	s.Lock()
	defer s.Unlock()
	d.unlink(it)
}

// unlink is remove for a caller that holds the shard's lock.
func (d *Driver) unlink(it *item) {
	spaces := d.shard(it.space).spaces
	delete(spaces[it.space], it.Key)
	if len(spaces[it.space]) == 0 {
		delete(spaces, it.space)
	}
	heap.Remove(&d.queue, it.index)
	d.size -= it.size
}

func (d *Driver) evict() {
	// Reads that came after the write do not count, or busy readers could keep the queue turning.
	now := d.clock.Load()
	for d.size > d.limit {
		oldest := d.queue[0]
		if used := oldest.used.Load(); used > oldest.queued && oldest.queued <= now {
			oldest.queued = used
			heap.Fix(&d.queue, 0)
			continue
		}
		d.remove(oldest)
	}
}

// queue is a heap with the item that seems least recently used in front.
type queue []*item

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].queued < q[j].queued }

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *queue) Push(x any) {
	it := x.(*item)
	it.index = len(*q)
	*q = append(*q, it)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	it := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return it
}
