package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/winnow/winnow/store/driver"
)

// formatVersion covers the names of spaces, the stored form of values, and
// backups and exports. A driver keeps the version of its own tables.
const formatVersion = 1

// The store describes itself in one record, which belongs to no user and is never encrypted.
const (
	formatSpace = "store/"
	formatKey   = "format"
)

type format struct {
	Version int `json:"version"`
	// Keys are the ids of the keys that values may need.
	Keys []string `json:"keys,omitempty"`
	// Plain says that values may be unencrypted.
	Plain bool `json:"plain,omitempty"`
}

func checkVersion(version int) error {
	if version > formatVersion {
		return fmt.Errorf("the format has version %d, and this release reads up to %d: %w", version, formatVersion, ErrNewerFormat)
	}
	return nil
}

// checkFormat returns an error if the store is newer, or needs other keys. It writes nothing.
func (s *Store) checkFormat(ctx context.Context) error {
	f, _, err := s.readFormat(ctx)
	if err != nil {
		return err
	}
	return s.admit(ctx, &f)
}

// declare must precede the writing of a value, and notes the key that it will
// need. Noting it sooner would let a reader with a stray key lock everyone else out.
func (s *Store) declare(ctx context.Context) error {
	if !s.undeclared.Load() {
		return nil
	}
	err := s.updateFormat(ctx, func(f *format) error { return s.admit(ctx, f) })
	if err == nil {
		s.undeclared.Store(false)
	}
	return err
}

// updateFormat lets change edit the store's description, and writes it back if it differs.
func (s *Store) updateFormat(ctx context.Context, change func(*format) error) error {
	for {
		f, old, err := s.readFormat(ctx)
		if err != nil {
			return err
		}
		if err := change(&f); err != nil {
			return err
		}
		value, err := json.Marshal(f)
		if err != nil || bytes.Equal(value, old.Value) {
			return err
		}
		err = s.driver.Swap(ctx, formatSpace, old.Version, driver.Record{Key: formatKey, Value: value, Version: newID(), Time: now()})
		if !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

func (s *Store) readFormat(ctx context.Context) (format, driver.Record, error) {
	f := format{Version: formatVersion}
	found, err := s.driver.Get(ctx, formatSpace, []string{formatKey})
	if err != nil || len(found) == 0 {
		return f, driver.Record{}, err
	}
	// A later format may give the other fields other types, so the version is judged first.
	err = json.Unmarshal(found[0].Value, &f)
	if newer := checkVersion(f.Version); newer != nil {
		return f, found[0], newer
	}
	if err != nil {
		return f, found[0], fmt.Errorf("the store's format record is %w: %w", ErrDamaged, err)
	}
	return f, found[0], nil
}

// admit checks that the codec can read all that may be stored, so that a wrong
// key shows at the start and not in mid-conversation. It adds to f what the codec would write.
func (s *Store) admit(ctx context.Context, f *format) error {
	for _, needed := range f.Keys {
		if !slices.ContainsFunc(s.codec.ids, func(id keyID) bool { return id.String() == needed }) {
			return fmt.Errorf("%w: the store is encrypted, and needs the key with id %s", ErrKey, needed)
		}
	}
	if !s.codec.encrypts() {
		f.Plain = true
		return nil
	}
	if f.Plain && !s.codec.acceptPlain {
		empty, err := s.empty(ctx)
		if err != nil {
			return err
		}
		if !empty {
			return fmt.Errorf("%w: the store holds unencrypted data: open it without keys, or encrypt it "+
				"with Config.AcceptPlain and Rotate (\"winnow rotate --accept-plain\")", ErrKey)
		}
		f.Plain = false
	}
	if id := s.codec.ids[0].String(); !slices.Contains(f.Keys, id) {
		f.Keys = append(f.Keys, id)
	}
	return nil
}

func (s *Store) empty(ctx context.Context) (bool, error) {
	spaces, err := s.driver.Spaces(ctx, under(allUsers), 1)
	return len(spaces) == 0, err
}
