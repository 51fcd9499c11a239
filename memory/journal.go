package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/winnow/winnow/store"
)

const (
	// pageSize is how many entries are read at once. A load that runs out of time
	// keeps its pages, and goes on at the next call.
	pageSize = 2000
	// eraseBatch is how many replaced entries gather before a write erases them, so
	// that most writes take one trip to the store. Forgetting does not wait for it.
	eraseBatch = 256
)

// A journal keeps a shelf in step with the user's log, which is the truth.
// Every use first reads what other replicas have appended. A change is made on
// the shelf and appended only if the log has not moved; if it has, the change
// is undone and made again. So replicas never decide on stale knowledge.
type journal struct {
	space store.Space
	// lock guards the rest. Unlike a mutex, it lets a caller give up on a store that hangs.
	lock   *semaphore.Weighted
	shelf  *shelf
	cursor store.Cursor
	// replaced are the log's entries that later ones have replaced, and that may not be erased yet.
	replaced []int64
}

// catchUp applies what was appended since the last time.
func (j *journal) catchUp(ctx context.Context) error {
	for {
		page, err := j.space.Read(ctx, j.cursor, pageSize)
		if err != nil {
			return fmt.Errorf("reading the user's memory: %w", err)
		}
		if page.Reset {
			j.reset()
		}
		for _, stored := range page.Entries {
			e, err := decodeEntry(stored.Value)
			if err != nil {
				return fmt.Errorf("reading entry %d of the user's memory: %w", stored.Seq, err)
			}
			e.seq = stored.Seq
			if old := j.shelf.set(e.ID, e); old != nil {
				j.replaced = append(j.replaced, old.seq)
			}
			j.cursor = store.Cursor{Log: page.End.Log, Seq: e.seq}
		}
		if j.cursor = page.Next; page.Next == page.End {
			return nil
		}
	}
}

func (j *journal) reset() {
	j.shelf, j.cursor, j.replaced = newShelf(j.shelf.config, j.shelf.analyzer), store.Cursor{}, nil
}

// update runs plan on the current shelf and commits what it puts, all or nothing. plan may run more than once.
func (j *journal) update(ctx context.Context, plan func(*shelf) error) error {
	if len(j.replaced) >= eraseBatch {
		if err := j.erase(ctx); err != nil {
			return err
		}
	}
	for {
		if err := j.catchUp(ctx); err != nil {
			return err
		}
		if err := j.attempt(ctx, plan); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

func (j *journal) attempt(ctx context.Context, plan func(*shelf) error) error {
	s := j.shelf
	defer s.undo() // which has nothing to do after a commit
	if err := plan(s); err != nil || len(s.changes) == 0 {
		return err
	}
	var final []*entry
	var values [][]byte
	for _, c := range s.changes {
		if s.entries[c.new.ID] != c.new {
			continue
		}
		value, err := json.Marshal(c.new)
		if err != nil {
			return fmt.Errorf("encoding a memory: %w", err)
		}
		final, values = append(final, c.new), append(values, value)
	}
	end, err := j.space.AppendAt(ctx, j.cursor, values...)
	if err != nil {
		return fmt.Errorf("writing the user's memory: %w", err)
	}
	for _, c := range s.changes {
		if c.old != nil && c.old.seq != 0 {
			j.replaced = append(j.replaced, c.old.seq)
		}
	}
	for i, e := range final {
		e.seq, e.size = j.cursor.Seq+int64(i)+1, len(values[i])
		s.stored += int64(e.size)
	}
	j.cursor, s.changes = end, nil
	return nil
}

// erase removes the replaced entries from the store. It also finishes for a
// writer that failed or died between its append and its own erase.
func (j *journal) erase(ctx context.Context) error {
	if len(j.replaced) == 0 {
		return nil
	}
	if err := j.space.Erase(ctx, j.cursor, j.replaced...); err != nil {
		return fmt.Errorf("erasing from the user's memory: %w", err)
	}
	j.replaced = nil
	return nil
}
