// Package driver defines what a back end must do for package store. Only the
// author of a back end needs it; package storetest checks an implementation.
//
// A driver sees only bytes. They lie in named spaces, each of which holds
// records, found by key, and at most one log. Names and keys are arbitrary
// bytes, are never empty, and sort bytewise. Values are never empty.
package driver

import (
	"context"
	"errors"
	"iter"
	"time"
)

// A Driver keeps records and logs. Its methods may be called concurrently, also
// from several processes if the back end is shared. Each is atomic, and has
// made its change durable when it returns.
//
// Nobody changes a value after passing it to a driver or receiving it from one,
// so a driver need not copy values. Times are kept to the microsecond.
//
// Driver will gain no methods. A new ability comes as an optional interface.
type Driver interface {
	// Get returns the records that exist among keys, in the order of keys.
	Get(ctx context.Context, space string, keys []string) ([]Record, error)
	// Scan returns the first limit records whose keys lie in r, in order.
	Scan(ctx context.Context, space string, r Range, limit int) ([]Record, error)
	// Put writes records, whose keys differ, in place of any that exist.
	Put(ctx context.Context, space string, records []Record) error
	// Swap writes record if the stored one has version old, or if there is none
	// and old is 0. Otherwise it returns [ErrConflict].
	Swap(ctx context.Context, space string, old int64, record Record) error
	// Delete removes the records that exist among keys.
	Delete(ctx context.Context, space string, keys []string) error

	// Append locks the space's log, calls next once with its end, and adds the
	// entries that next returns: one or more, numbered on from that end. A log
	// that does not exist is created with the given id, and next gets the zero
	// Cursor. If next fails, nothing changes and Append returns that error.
	Append(ctx context.Context, space string, id int64, next func(end Cursor) ([]Entry, error)) error
	// Read returns the log's first limit entries after seq, in order, and the
	// log's end at that same moment. The end of a missing log is the zero Cursor.
	Read(ctx context.Context, space string, seq int64, limit int) ([]Entry, Cursor, error)
	// Rewrite replaces the values of the entries that exist, and removes those
	// whose new value is nil. It changes no time, and does not move the log's
	// end. It does nothing unless the log has the given id.
	Rewrite(ctx context.Context, space string, id int64, entries []Entry) error

	// Spaces returns the first limit spaces that hold anything and whose names
	// lie in r, in order.
	Spaces(ctx context.Context, r Range, limit int) ([]Space, error)
	// Drop removes, from the spaces whose names lie in r, each record and each
	// whole log that was last written before the given time. The zero time
	// removes all.
	Drop(ctx context.Context, r Range, before time.Time) error
	// Purge clears away what traces it can of the values that were removed or
	// replaced. It is called rarely, and may be slow.
	Purge(ctx context.Context) error
	// Dump calls visit for everything that the spaces in r held at one moment,
	// without holding up writers. A log's row is followed by its entries, in order.
	Dump(ctx context.Context, r Range, visit func(Row) error) error
	// Load adds rows that come in the order of Dump. It adds none of them if
	// rows yields an error, which it returns, or if one of the records or logs
	// exists, which is [ErrConflict].
	Load(ctx context.Context, rows iter.Seq2[Row, error]) error

	// Close releases what the driver opened.
	Close() error
}

// The errors that callers tell apart. A driver may wrap them.
var (
	ErrConflict = errors.New("it conflicts with what is stored")
	ErrFull     = errors.New("the store is full")
	// ErrNewerFormat is for a driver that finds its files or tables changed by a later release.
	ErrNewerFormat = errors.New("a newer release of Winnow wrote this, so upgrade to read it")
)

// A Record is a value under a key.
type Record struct {
	Key   string
	Value []byte
	// Version is never 0, and differs after every change.
	Version int64
	// Time is when the record was last written.
	Time time.Time
}

// An Entry is a value in a log.
type Entry struct {
	// Seq counts from 1. A log never uses a number twice.
	Seq   int64
	Value []byte
	// Time is when the entry was appended.
	Time time.Time
}

// A Cursor is a position in a log.
type Cursor struct {
	// Log tells a log from one that had its place before, and was deleted.
	Log int64
	// Seq is the number of the entry just before the position.
	Seq int64
}

// A Space is a name under which something is kept.
type Space struct {
	Name string
	// Updated is the time of its newest record, or of the last append if that is later.
	Updated time.Time
}

// A Range holds the strings from From up to, but not including, To.
type Range struct{ From, To string }

// RowKind says what a [Row] describes.
type RowKind string

// The kinds of row, with the fields that they use beside Space and Time.
const (
	RecordRow RowKind = "record" // Key, Version, Value
	LogRow    RowKind = "log"    // Version, which is the log's id, and Seq, its end
	EntryRow  RowKind = "entry"  // Seq, Value
)

// A Row is one piece of a dump.
type Row struct {
	Kind    RowKind
	Space   string
	Key     string
	Version int64
	Seq     int64
	Time    time.Time
	Value   []byte
}
