package sqldriver

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/winnow/winnow/store/driver"
)

const inRange = ` WHERE space >= $1 AND space < $2 `

// Spaces implements [driver.Driver].
func (d *Driver) Spaces(ctx context.Context, r driver.Range, limit int) ([]driver.Space, error) {
	const list = `SELECT space, max(written) FROM (
			SELECT * FROM (SELECT space, max(written) AS written FROM winnow_records` + inRange + `GROUP BY space ORDER BY space LIMIT $3) AS r
			UNION ALL
			SELECT * FROM (SELECT space, written FROM winnow_logs` + inRange + `ORDER BY space LIMIT $3) AS l
		) AS spaces GROUP BY space ORDER BY space LIMIT $3`
	from, to := bounds(r)
	return query(ctx, d, func(rows *sql.Rows) (s driver.Space, err error) {
		err = rows.Scan(&s.Name, (*micros)(&s.Updated))
		return s, err
	}, list, from, to, limit)
}

// Drop implements [driver.Driver].
func (d *Driver) Drop(ctx context.Context, r driver.Range, before time.Time) error {
	from, to := bounds(r)
	cutoff := int64(math.MaxInt64)
	if !before.IsZero() {
		cutoff = before.UnixMicro()
	}
	return d.erase(ctx, func(tx *sql.Tx) error {
		for _, table := range []string{"winnow_logs", "winnow_records"} { // entries go with their log
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+inRange+`AND written < $3`, from, to, cutoff); err != nil {
				return err
			}
		}
		return nil
	})
}

// Dump implements [driver.Driver].
func (d *Driver) Dump(ctx context.Context, r driver.Range, visit func(driver.Row) error) error {
	var tx *sql.Tx
	err := d.Retrying(ctx, func() (err error) {
		tx, err = d.Reader.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it only read
	if err := dumpLogs(ctx, tx, r, visit); err != nil {
		return err
	}
	from, to := bounds(r)
	rows, err := tx.QueryContext(ctx, `SELECT space, key, version, written, value FROM winnow_records`+inRange+`ORDER BY space, key`, from, to)
	if err != nil {
		return err
	}
	return each(rows, func() error {
		row := driver.Row{Kind: driver.RecordRow}
		if err := rows.Scan(&row.Space, &row.Key, &row.Version, (*micros)(&row.Time), &row.Value); err != nil {
			return err
		}
		return visit(row)
	})
}

func dumpLogs(ctx context.Context, tx *sql.Tx, r driver.Range, visit func(driver.Row) error) error {
	from, to := bounds(r)
	rows, err := tx.QueryContext(ctx, `SELECT space, id, last_seq, l.written, coalesce(seq, 0), e.written, value
		FROM winnow_logs AS l LEFT JOIN winnow_entries AS e ON log = id`+inRange+`ORDER BY space, seq`, from, to)
	if err != nil {
		return err
	}
	var current string
	return each(rows, func() error {
		log, entry := driver.Row{Kind: driver.LogRow}, driver.Row{Kind: driver.EntryRow}
		err := rows.Scan(&log.Space, &log.Version, &log.Seq, (*micros)(&log.Time), &entry.Seq, (*micros)(&entry.Time), &entry.Value)
		if err == nil && log.Space != current {
			current, err = log.Space, visit(log)
		}
		if err == nil && entry.Seq > 0 {
			entry.Space = current
			err = visit(entry)
		}
		return err
	})
}

// Load implements [driver.Driver].
func (d *Driver) Load(ctx context.Context, rows iter.Seq2[driver.Row, error]) error {
	return d.write(ctx, func(tx *sql.Tx) error {
		var log int64
		for row, err := range rows {
			if err != nil {
				return err
			}
			switch row.Kind {
			case driver.RecordRow:
				record := driver.Record{Key: row.Key, Version: row.Version, Time: row.Time, Value: row.Value}
				err = changeOne(ctx, tx, insertRecord+`DO NOTHING`, recordArgs(row.Space, record)...)
			case driver.LogRow:
				log = row.Version
				err = changeOne(ctx, tx, `INSERT INTO winnow_logs (space, id, last_seq, written) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
					[]byte(row.Space), log, row.Seq, row.Time.UnixMicro())
			case driver.EntryRow:
				err = insertEntries(ctx, tx, log, []driver.Entry{{Seq: row.Seq, Time: row.Time, Value: row.Value}})
			}
			if err != nil {
				return fmt.Errorf("adding to %q: %w", row.Space, err)
			}
		}
		return nil
	})
}
