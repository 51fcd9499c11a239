package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/winnow/winnow/store/driver"
)

// Rotate encrypts every value with the first key, and returns how many it
// rewrote. After it, the store opens with that key alone. It may run while the
// store is in use, once every replica has the same first key, and it may be
// interrupted and run again. Older backups still need their own keys.
// It ends by clearing away the old values as [Store.DeleteUser] does.
func (s *Store) Rotate(ctx context.Context) (int, error) {
	if !s.codec.encrypts() {
		return 0, fmt.Errorf("%w: there is none to rotate to", ErrKey)
	}
	if err := s.declare(ctx); err != nil {
		return 0, err
	}
	// A second pass that still finds work has met a replica with another first key.
	rewritten, err := s.rotateAll(ctx)
	if err != nil {
		return rewritten, err
	}
	late, err := s.rotateAll(ctx)
	if err == nil && late > 0 {
		err = errors.New("something is still writing with another key: give every replica the same first key, and rotate again")
	}
	if err != nil {
		return rewritten + late, err
	}
	err = s.updateFormat(ctx, func(f *format) error {
		f.Keys, f.Plain = []string{s.codec.ids[0].String()}, false
		return nil
	})
	if err != nil {
		return rewritten, err
	}
	return rewritten, s.purge(ctx)
}

func (s *Store) rotateAll(ctx context.Context) (int, error) {
	r := rotation{Store: s}
	for space, err := range s.spaces(ctx, allUsers) {
		if err == nil {
			err = r.records(ctx, space.Name)
		}
		if err == nil {
			err = r.log(ctx, space.Name)
		}
		if err != nil {
			return r.rewritten, err
		}
	}
	return r.rewritten, nil
}

type rotation struct {
	*Store
	rewritten int
}

func (r *rotation) records(ctx context.Context, space string) error {
	for keys := keysUnder(""); ; {
		page, err := r.driver.Scan(ctx, space, keys, pageSize)
		if err != nil {
			return err
		}
		for _, record := range page {
			if r.codec.current(record.Value) {
				continue
			}
			if record.Value, err = r.reseal(slot{space: space, key: record.Key}, record.Value); err != nil {
				return err
			}
			// The version and the time stay, since the content does. A conflict is a newer write.
			if err := r.driver.Swap(ctx, space, record.Version, record); err != nil && !errors.Is(err, ErrConflict) {
				return err
			}
		}
		if len(page) < pageSize {
			return nil
		}
		keys.From = page[pageSize-1].Key + "\x00"
	}
}

func (r *rotation) log(ctx context.Context, space string) error {
	for seq := int64(0); ; {
		page, end, err := r.driver.Read(ctx, space, seq, pageSize)
		if err != nil {
			return err
		}
		var stale []driver.Entry
		for _, e := range page {
			if seq = e.Seq; r.codec.current(e.Value) {
				continue
			}
			if e.Value, err = r.reseal(slot{space: space, seq: e.Seq}, e.Value); err != nil {
				return err
			}
			stale = append(stale, e)
		}
		if len(stale) > 0 {
			err = r.driver.Rewrite(ctx, space, end.Log, stale)
		}
		if err != nil || len(page) < pageSize {
			return err
		}
	}
}

func (r *rotation) reseal(at slot, stored []byte) ([]byte, error) {
	value, err := r.codec.open(at, stored)
	if err != nil {
		return nil, err
	}
	r.rewritten++
	return r.codec.seal(at, value), nil
}
