package store

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/winnow/winnow/store/driver"
	"github.com/winnow/winnow/store/internal/lru"
)

// DefaultMemory is the bound of an in-memory store that was given none.
const DefaultMemory = 64 << 20

// Errors to test for with [errors.Is].
var (
	// ErrConflict says that a conditional write found something other than it expected.
	ErrConflict = driver.ErrConflict
	// ErrFull says that there was no room for a write, which changed nothing.
	ErrFull = driver.ErrFull
)

// A Store keeps the data of any number of users. It is safe for concurrent use.
type Store struct {
	driver driver.Driver
	codec  codec
}

// InMemory returns a store that lasts as long as the process. It takes about
// maxBytes at most, bookkeeping included, or [DefaultMemory] if maxBytes is not
// positive. It makes room by dropping the records and whole logs that were
// least recently used. It need not be closed.
func InMemory(maxBytes int64) *Store {
	if maxBytes <= 0 {
		maxBytes = DefaultMemory
	}
	return &Store{driver: lru.New(maxBytes)}
}

// Close releases the store's files or connections.
func (s *Store) Close() error { return s.driver.Close() }

// newID returns a record's version or a log's id. It is random, since a counter
// would start again after a deletion, and pass for the old one.
func newID() int64 { return 1 + rand.Int64N(math.MaxInt64) }

// now returns the time as every driver can keep it.
func now() time.Time { return time.UnixMicro(time.Now().UnixMicro()).UTC() }
