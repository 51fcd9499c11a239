package lru

import (
	"context"
	"slices"
	"strings"

	"github.com/winnow/winnow/store/driver"
)

// Get implements [driver.Driver].
func (d *Driver) Get(_ context.Context, space string, keys []string) ([]driver.Record, error) {
	s := d.shard(space)
	s.RLock()
	defer s.RUnlock()
	items := s.spaces[space]
	var found []driver.Record
	for _, key := range keys {
		if it := items[key]; it != nil {
			d.touch(it)
			found = append(found, it.Record)
		}
	}
	return found, nil
}

// Scan implements [driver.Driver].
func (d *Driver) Scan(_ context.Context, space string, r driver.Range, limit int) ([]driver.Record, error) {
	s := d.shard(space)
	s.RLock()
	defer s.RUnlock()
	var items []*item
	for key, it := range s.spaces[space] {
		if key != logKey && within(r, key) {
			items = append(items, it)
		}
	}
	slices.SortFunc(items, func(a, b *item) int { return strings.Compare(a.Key, b.Key) })
	var found []driver.Record
	for _, it := range items[:min(limit, len(items))] {
		d.touch(it)
		found = append(found, it.Record)
	}
	return found, nil
}

// Put implements [driver.Driver].
func (d *Driver) Put(_ context.Context, space string, records []driver.Record) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.put(space, records...)
}

// Swap implements [driver.Driver].
func (d *Driver) Swap(_ context.Context, space string, old int64, record driver.Record) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var version int64
	if it := d.find(space, record.Key); it != nil {
		version = it.Version
	}
	if version != old {
		return driver.ErrConflict
	}
	return d.put(space, record)
}

func (d *Driver) put(space string, records ...driver.Record) error {
	var size int64
	items := make([]*item, len(records))
	for i, r := range records {
		r.Key = strings.Clone(r.Key) // it may be a slice of something large
		items[i] = newItem(space, r)
		size += items[i].size
	}
	if err := d.admit(size); err != nil {
		return err
	}
	d.insert(space, items...)
	d.evict()
	return nil
}

// Delete implements [driver.Driver].
func (d *Driver) Delete(_ context.Context, space string, keys []string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.shard(space)
	s.Lock()
	defer s.Unlock()
	for _, key := range keys {
		if it := s.spaces[space][key]; it != nil {
			d.unlink(it)
		}
	}
	return nil
}
