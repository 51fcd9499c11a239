// Package sqldriver is the driver for both SQL databases. A [Dialect] holds the
// little in which they differ.
package sqldriver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/winnow/winnow/store/driver"
)

// A Dialect describes a database.
type Dialect struct {
	// Blob is the column type for bytes.
	Blob string
	// HasSchema is a query that says whether the table winnow_schema exists.
	HasSchema string
	// LockSchema, if set, keeps other processes from migrating until the transaction ends.
	LockSchema string
	// KeyIn is the condition that the column key is in the list $2, which KeyList makes.
	KeyIn   string
	KeyList func(keys []string) any
	// Retry says whether to try a read, or the start of a write, again after it has failed so many times.
	Retry func(err error, failures int) bool
	// Full says whether err means that there is no room.
	Full func(err error) bool
	// Scrub, if set, is run after values were removed, to clear away most of their copies.
	Scrub string
	// Vacuum, if set, clears away all of them.
	Vacuum func(ctx context.Context, writer *sql.DB) error
}

// Driver implements [driver.Driver].
type Driver struct {
	Dialect
	// Reader and Writer may be the same.
	Reader, Writer *sql.DB
	// OnClose, if set, runs after they are closed.
	OnClose func()
}

// Close implements [driver.Driver].
func (d *Driver) Close() error {
	err := errors.Join(d.Reader.Close(), d.Writer.Close())
	if d.OnClose != nil {
		d.OnClose()
	}
	return err
}

// Purge implements [driver.Driver].
func (d *Driver) Purge(ctx context.Context) error {
	if d.Vacuum == nil {
		return nil
	}
	return d.Retrying(ctx, func() error { return d.Vacuum(ctx, d.Writer) })
}

// Retrying runs f, which must be safe to repeat, until it succeeds or the dialect gives up.
func (d *Driver) Retrying(ctx context.Context, f func() error) error {
	// pause lets the other party finish, where the database refuses without waiting.
	const pause = 2 * time.Millisecond
	for failures := 1; ; failures++ {
		err := f()
		if err == nil || !d.Retry(err, failures) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		case <-time.After(pause):
		}
	}
}

// write runs f once, in a transaction that is committed if it succeeds.
func (d *Driver) write(ctx context.Context, f func(*sql.Tx) error) error {
	var tx *sql.Tx
	err := d.Retrying(ctx, func() (err error) {
		// A stricter default on the server would turn waiting for a lock into an error.
		tx, err = d.Writer.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		return err
	})
	if err == nil {
		defer func() { _ = tx.Rollback() }() // after a commit it does nothing
		if err = f(tx); err == nil {
			err = tx.Commit()
		}
	}
	if err != nil && d.Full(err) {
		return fmt.Errorf("%w: %w", driver.ErrFull, err)
	}
	return err
}

// erase is write for a transaction that removes values.
func (d *Driver) erase(ctx context.Context, f func(*sql.Tx) error) error {
	err := d.write(ctx, f)
	if err == nil && d.Scrub != "" {
		_, _ = d.Writer.ExecContext(ctx, d.Scrub) // a reader can prevent it, and then the next one does the job
	}
	return err
}

// query returns what scan makes of each row.
func query[T any](ctx context.Context, d *Driver, scan func(*sql.Rows) (T, error), statement string, args ...any) ([]T, error) {
	var all []T
	err := d.Retrying(ctx, func() error {
		all = nil
		rows, err := d.Reader.QueryContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		return each(rows, func() error {
			v, err := scan(rows)
			all = append(all, v)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

func each(rows *sql.Rows, f func() error) error {
	defer rows.Close()
	for rows.Next() {
		if err := f(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// changeOne runs a conditional statement, and returns [driver.ErrConflict] if it changed no row.
func changeOne(ctx context.Context, tx *sql.Tx, statement string, args ...any) error {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	n, err := result.RowsAffected()
	if err == nil && n == 0 {
		return driver.ErrConflict
	}
	return err
}

// bounds returns r's ends as arguments. An empty one could be taken for NULL, and no name is below "\x00".
func bounds(r driver.Range) (from, to []byte) { return []byte(max(r.From, "\x00")), []byte(r.To) }

// micros scans a time from microseconds since 1970.
type micros time.Time

func (m *micros) Scan(src any) error {
	var n sql.NullInt64
	err := n.Scan(src)
	*m = micros(time.UnixMicro(n.Int64).UTC())
	return err
}
