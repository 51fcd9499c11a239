package sqldriver

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/winnow/winnow/store/driver"
)

// entriesPerInsert trades round trips against the number of statement shapes that a connection prepares.
const entriesPerInsert = 32

// Append implements [driver.Driver]. Numbers are given out under the lock on the
// log's row. Those of a database sequence commit out of order, and a follower would skip some.
func (d *Driver) Append(ctx context.Context, space string, id int64, next func(driver.Cursor) ([]driver.Entry, error)) error {
	const lock = `INSERT INTO winnow_logs (space, id, last_seq, written) VALUES ($1, $2, 0, 0)
		ON CONFLICT (space) DO UPDATE SET last_seq = winnow_logs.last_seq RETURNING id, last_seq`
	return d.write(ctx, func(tx *sql.Tx) error {
		var end driver.Cursor
		if err := tx.QueryRowContext(ctx, lock, []byte(space), id).Scan(&id, &end.Seq); err != nil {
			return err
		}
		if end.Seq > 0 {
			end.Log = id
		}
		entries, err := next(end)
		if err != nil {
			return err
		}
		if err := insertEntries(ctx, tx, id, entries); err != nil {
			return err
		}
		last := entries[len(entries)-1]
		_, err = tx.ExecContext(ctx, `UPDATE winnow_logs SET last_seq = $2, written = $3 WHERE id = $1`, id, last.Seq, last.Time.UnixMicro())
		return err
	})
}

func insertEntries(ctx context.Context, tx *sql.Tx, id int64, entries []driver.Entry) error {
	for batch := range slices.Chunk(entries, entriesPerInsert) {
		args, tuples := []any{id}, make([]string, len(batch))
		for i, e := range batch {
			args = append(args, e.Seq, e.Time.UnixMicro(), e.Value)
			tuples[i] = fmt.Sprintf("($1, $%d, $%d, $%d)", len(args)-2, len(args)-1, len(args))
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO winnow_entries (log, seq, written, value) VALUES `+strings.Join(tuples, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// Read implements [driver.Driver]. One statement reads the end and the entries,
// so that they agree. The end comes as a row with the number 0.
func (d *Driver) Read(ctx context.Context, space string, seq int64, limit int) ([]driver.Entry, driver.Cursor, error) {
	const read = `
		SELECT id, last_seq, 0 AS seq, written, NULL FROM winnow_logs WHERE space = $1
		UNION ALL
		SELECT 0, 0, seq, written, value FROM (
			SELECT seq, written, value FROM winnow_entries
			WHERE log = (SELECT id FROM winnow_logs WHERE space = $1) AND seq > $2 ORDER BY seq LIMIT $3
		) AS page`
	type row struct {
		end   driver.Cursor
		entry driver.Entry
	}
	rows, err := query(ctx, d, func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.end.Log, &r.end.Seq, &r.entry.Seq, (*micros)(&r.entry.Time), &r.entry.Value)
		return r, err
	}, read, []byte(space), seq, limit)
	if err != nil || len(rows) == 0 {
		return nil, driver.Cursor{}, err
	}
	// Sorting here spares the database a copy of the values, and finds them in order already.
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.entry.Seq, b.entry.Seq) })
	entries := make([]driver.Entry, len(rows)-1)
	for i, r := range rows[1:] {
		entries[i] = r.entry
	}
	return entries, rows[0].end, nil
}

// Rewrite implements [driver.Driver].
func (d *Driver) Rewrite(ctx context.Context, space string, id int64, entries []driver.Entry) error {
	return d.erase(ctx, func(tx *sql.Tx) error {
		err := changeOne(ctx, tx, `UPDATE winnow_logs SET last_seq = last_seq WHERE space = $1 AND id = $2`, []byte(space), id)
		if errors.Is(err, driver.ErrConflict) {
			return nil
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			if e := entries[i]; e.Value == nil {
				_, err = tx.ExecContext(ctx, `DELETE FROM winnow_entries WHERE log = $1 AND seq = $2`, id, e.Seq)
			} else {
				_, err = tx.ExecContext(ctx, `UPDATE winnow_entries SET value = $3 WHERE log = $1 AND seq = $2`, id, e.Seq, e.Value)
			}
		}
		return err
	})
}
