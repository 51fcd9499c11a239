package lru

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/winnow/winnow/store/driver"
)

// Spaces implements [driver.Driver].
func (d *Driver) Spaces(_ context.Context, r driver.Range, limit int) ([]driver.Space, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var spaces []driver.Space
	for _, it := range d.within(r) {
		if len(spaces) == 0 || spaces[len(spaces)-1].Name != it.space {
			if len(spaces) == limit {
				break
			}
			spaces = append(spaces, driver.Space{Name: it.space})
		}
		if last := &spaces[len(spaces)-1]; it.Time.After(last.Updated) {
			last.Updated = it.Time
		}
	}
	return spaces, nil
}

// Drop implements [driver.Driver].
func (d *Driver) Drop(_ context.Context, r driver.Range, before time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, it := range d.within(r) {
		if before.IsZero() || it.Time.Before(before) {
			d.remove(it)
		}
	}
	return nil
}

// Dump implements [driver.Driver].
func (d *Driver) Dump(_ context.Context, r driver.Range, visit func(driver.Row) error) error {
	for _, row := range d.rows(r) {
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) rows(r driver.Range) []driver.Row {
	d.mu.Lock()
	defer d.mu.Unlock()
	var rows []driver.Row
	for _, it := range d.within(r) {
		row := driver.Row{Kind: driver.RecordRow, Space: it.space, Key: it.Key, Version: it.Version, Seq: it.end, Time: it.Time, Value: it.Value}
		if it.Key == logKey {
			row.Kind = driver.LogRow
		}
		rows = append(rows, row)
		for _, e := range it.entries {
			rows = append(rows, driver.Row{Kind: driver.EntryRow, Space: it.space, Seq: e.Seq, Time: e.Time, Value: e.Value})
		}
	}
	return rows
}

// Load implements [driver.Driver].
func (d *Driver) Load(_ context.Context, rows iter.Seq2[driver.Row, error]) error {
	items, err := d.collect(rows)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	seen := map[[2]string]bool{}
	for _, it := range items {
		place := [2]string{it.space, it.Key}
		if seen[place] || d.find(it.space, it.Key) != nil {
			return driver.ErrConflict
		}
		seen[place] = true
	}
	for _, it := range items {
		d.insert(it.space, it)
	}
	d.evict()
	return nil
}

func (d *Driver) collect(rows iter.Seq2[driver.Row, error]) ([]*item, error) {
	var items []*item
	var size int64
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		if row.Kind == driver.EntryRow {
			log, e := items[len(items)-1], driver.Entry{Seq: row.Seq, Time: row.Time, Value: row.Value}
			log.entries = append(log.entries, e)
			log.size += sizeOf(e)
			size += sizeOf(e)
		} else {
			it := newItem(row.Space, driver.Record{Key: row.Key, Value: row.Value, Version: row.Version, Time: row.Time})
			it.end = row.Seq
			items = append(items, it)
			size += it.size
		}
		if err := d.admit(size); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// within returns the items of the spaces in r, in order. The caller holds d.mu.
func (d *Driver) within(r driver.Range) []*item {
	var items []*item
	for _, it := range d.queue {
		if within(r, it.space) {
			items = append(items, it)
		}
	}
	slices.SortFunc(items, func(a, b *item) int {
		return cmp.Or(strings.Compare(a.space, b.space), strings.Compare(a.Key, b.Key))
	})
	return items
}

func within(r driver.Range, s string) bool { return r.From <= s && s < r.To }
