package sqldriver

import (
	"context"
	"database/sql"

	"github.com/winnow/winnow/store/driver"
)

const (
	selectRecords = `SELECT key, version, written, value FROM winnow_records WHERE space = $1 AND `
	insertRecord  = `INSERT INTO winnow_records (space, key, version, written, value) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (space, key) `
)

func recordArgs(space string, r driver.Record) []any {
	return []any{[]byte(space), []byte(r.Key), r.Version, r.Time.UnixMicro(), r.Value}
}

func scanRecord(rows *sql.Rows) (r driver.Record, err error) {
	err = rows.Scan(&r.Key, &r.Version, (*micros)(&r.Time), &r.Value)
	return r, err
}

// Get implements [driver.Driver].
func (d *Driver) Get(ctx context.Context, space string, keys []string) ([]driver.Record, error) {
	found, err := query(ctx, d, scanRecord, selectRecords+d.KeyIn, []byte(space), d.KeyList(keys))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	byKey := make(map[string]driver.Record, len(found))
	for _, r := range found {
		byKey[r.Key] = r
	}
	found = found[:0]
	for _, key := range keys {
		if r, ok := byKey[key]; ok {
			found = append(found, r)
		}
	}
	return found, nil
}

// Scan implements [driver.Driver].
func (d *Driver) Scan(ctx context.Context, space string, r driver.Range, limit int) ([]driver.Record, error) {
	from, to := bounds(r)
	return query(ctx, d, scanRecord, selectRecords+`key >= $2 AND key < $3 ORDER BY key LIMIT $4`, []byte(space), from, to, limit)
}

// Put implements [driver.Driver].
func (d *Driver) Put(ctx context.Context, space string, records []driver.Record) error {
	const upsert = insertRecord + `DO UPDATE SET version = excluded.version, written = excluded.written, value = excluded.value`
	return d.write(ctx, func(tx *sql.Tx) error {
		for _, r := range records {
			if _, err := tx.ExecContext(ctx, upsert, recordArgs(space, r)...); err != nil {
				return err
			}
		}
		return nil
	})
}

// Swap implements [driver.Driver].
func (d *Driver) Swap(ctx context.Context, space string, old int64, record driver.Record) error {
	const update = `UPDATE winnow_records SET version = $3, written = $4, value = $5 WHERE space = $1 AND key = $2 AND version = $6`
	return d.write(ctx, func(tx *sql.Tx) error {
		if old == 0 {
			return changeOne(ctx, tx, insertRecord+`DO NOTHING`, recordArgs(space, record)...)
		}
		return changeOne(ctx, tx, update, append(recordArgs(space, record), old)...)
	})
}

// Delete implements [driver.Driver].
func (d *Driver) Delete(ctx context.Context, space string, keys []string) error {
	return d.erase(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM winnow_records WHERE space = $1 AND `+d.KeyIn, []byte(space), d.KeyList(keys))
		return err
	})
}
