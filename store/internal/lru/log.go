package lru

import (
	"cmp"
	"context"
	"slices"

	"github.com/winnow/winnow/store/driver"
)

// Append implements [driver.Driver].
func (d *Driver) Append(_ context.Context, space string, id int64, next func(driver.Cursor) ([]driver.Entry, error)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	log := d.find(space, logKey)
	entries, err := next(log.cursor())
	if err != nil {
		return err
	}
	created := log == nil
	if created {
		log = newItem(space, driver.Record{Version: id})
	}
	added := sizeOf(entries...)
	if err := d.admit(log.size + added); err != nil {
		return err
	}
	s, last := d.shard(space), entries[len(entries)-1]
	s.Lock()
	log.entries, log.end, log.Time = append(log.entries, entries...), last.Seq, last.Time
	s.Unlock()
	log.size += added
	if created {
		d.insert(space, log)
	} else {
		d.size += added
		d.touch(log)
	}
	d.evict()
	return nil
}

// Read implements [driver.Driver].
func (d *Driver) Read(_ context.Context, space string, seq int64, limit int) ([]driver.Entry, driver.Cursor, error) {
	s := d.shard(space)
	s.RLock()
	defer s.RUnlock()
	log := s.spaces[space][logKey]
	if log == nil {
		return nil, driver.Cursor{}, nil
	}
	d.touch(log)
	i, found := log.search(seq)
	if found {
		i++
	}
	rest := log.entries[i:]
	return slices.Clone(rest[:min(limit, len(rest))]), log.cursor(), nil
}

// Rewrite implements [driver.Driver].
func (d *Driver) Rewrite(_ context.Context, space string, id int64, entries []driver.Entry) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	log := d.find(space, logKey)
	if log == nil || log.Version != id {
		return nil
	}
	rewritten := slices.Clone(log.entries) // a dump may still be reading the old slice
	for _, e := range entries {
		if i, found := log.search(e.Seq); found {
			rewritten[i].Value = e.Value
		}
	}
	rewritten = slices.DeleteFunc(rewritten, func(e driver.Entry) bool { return e.Value == nil })
	added := sizeOf(rewritten...) - sizeOf(log.entries...)
	if err := d.admit(log.size + added); err != nil {
		return err
	}
	s := d.shard(space)
	s.Lock()
	log.entries = slices.Clone(rewritten) // without the room that removed entries took
	s.Unlock()
	log.size += added
	d.size += added
	d.touch(log)
	d.evict()
	return nil
}

func (it *item) cursor() driver.Cursor {
	if it == nil {
		return driver.Cursor{}
	}
	return driver.Cursor{Log: it.Version, Seq: it.end}
}

func (it *item) search(seq int64) (int, bool) {
	return slices.BinarySearchFunc(it.entries, seq, func(e driver.Entry, seq int64) int { return cmp.Compare(e.Seq, seq) })
}
