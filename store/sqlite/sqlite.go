package sqlite

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/internal/sqldriver"
)

const (
	// SQLite cannot be cancelled while it waits for another process's lock, so it
	// waits briefly and is asked again: for about ten seconds in all.
	busyWait    = "busy_timeout(50)"
	busyRetries = 200
	// readers trades memory for page caches against reads waiting for each other.
	readers = 8

	emptyWAL = `PRAGMA wal_checkpoint(TRUNCATE)`
	// These outwait ordinary reads, but not a backup. Other writers get their turn in each pause.
	walAttempts = 20
	walPause    = 50 * time.Millisecond
)

// Open opens the store in the file at path, and brings an older one up to date.
// A missing file is created, readable by its owner only.
func Open(ctx context.Context, path string, cfg store.Config) (*store.Store, error) {
	var st *store.Store
	d, err := openDriver(ctx, path, cfg.SyncWrites)
	if err == nil {
		st, err = store.Open(ctx, d, cfg)
	}
	if c := code(err); c == lib.SQLITE_READONLY || c == lib.SQLITE_CANTOPEN {
		err = fmt.Errorf("%w: even to read it, you must be allowed to write to the file and to its folder", err)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the store %q: %w", path, err)
	}
	return st, nil
}

func openDriver(ctx context.Context, path string, syncWrites bool) (*sqldriver.Driver, error) {
	if path == "" || path == ":memory:" {
		return nil, errors.New("give the path of a file, or use store.InMemory")
	}
	path, err := filepath.Abs(path) // connections are made later, perhaps from another directory
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	synchronous := "synchronous(NORMAL)"
	if syncWrites {
		synchronous = "synchronous(FULL)"
	}
	reader, err := connect(path, readers, url.Values{"_pragma": {busyWait, "query_only(1)"}})
	if err != nil {
		return nil, err
	}
	// With one writing connection, this process's writers queue in Go, and not by polling the lock.
	writer, err := connect(path, 1, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {busyWait, "journal_mode(WAL)", synchronous, "foreign_keys(1)", "secure_delete(1)"},
	})
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	d := &sqldriver.Driver{Dialect: dialect(), Reader: reader, Writer: writer}
	err = d.Retrying(ctx, func() error { return refuseForeign(ctx, reader) })
	if err == nil {
		err = d.Migrate(ctx, sqldriver.Migrations())
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// refuseForeign keeps a mistyped path from adding tables to another program's
// database, and changing its journal mode.
func refuseForeign(ctx context.Context, db *sql.DB) error {
	var foreign bool
	err := db.QueryRowContext(ctx, `SELECT count(*) > 0 AND total(name = 'winnow_schema') = 0 FROM sqlite_schema`).Scan(&foreign)
	if foreign {
		return errors.New("it is another program's database: give the store a file of its own")
	}
	return err
}

// createPrivate makes the file before SQLite does, which gives the files beside
// it the same mode. It never opens one that exists, since closing it would drop
// the locks of this process's other connections.
func createPrivate(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		return f.Close()
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() == 0:
		return os.Chmod(path, 0o600)
	}
	return nil
}

func connect(path string, connections int, options url.Values) (*sql.DB, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

func dialect() sqldriver.Dialect {
	return sqldriver.Dialect{
		Blob:      "BLOB",
		HasSchema: `SELECT count(*) > 0 FROM sqlite_schema WHERE name = 'winnow_schema'`,
		KeyIn:     `key IN (SELECT unhex(list.value) FROM json_each($2) AS list)`,
		KeyList:   hexList,
		Retry:     func(err error, failures int) bool { return code(err) == lib.SQLITE_BUSY && failures < busyRetries },
		Full:      func(err error) bool { return code(err) == lib.SQLITE_FULL },
		Scrub:     emptyWAL,
		Vacuum:    vacuum,
	}
}

// vacuum builds the file anew. Overwriting what is deleted is not enough, since
// SQLite leaves a row's old bytes behind when it moves the row to another page.
func vacuum(ctx context.Context, db *sql.DB) error {
	if _, err := db.ExecContext(ctx, `VACUUM`); err != nil {
		return err
	}
	for range walAttempts {
		var blocked bool
		var pages, copied int
		if err := db.QueryRowContext(ctx, emptyWAL).Scan(&blocked, &pages, &copied); err != nil || !blocked {
			return err
		}
		time.Sleep(walPause)
	}
	return errors.New("a reader, such as a backup, is still using the old pages")
}

// hexList returns keys as a JSON array, since SQLite has no other kind.
func hexList(keys []string) any {
	encoded := make([]string, len(keys))
	for i, key := range keys {
		encoded[i] = hex.EncodeToString([]byte(key))
	}
	return `["` + strings.Join(encoded, `","`) + `"]`
}

// code returns err's primary result code, or 0.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
