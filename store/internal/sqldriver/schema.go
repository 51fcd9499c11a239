package sqldriver

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/winnow/winnow/store/driver"
)

// Migrations holds, at index n, the statements that take the tables from
// version n to n+1. Released steps never change. BYTES stands for [Dialect.Blob].
func Migrations() []string {
	return []string{`
CREATE TABLE winnow_schema (version BIGINT NOT NULL);
INSERT INTO winnow_schema VALUES (0);
CREATE TABLE winnow_records (
	space   BYTES  NOT NULL,
	key     BYTES  NOT NULL,
	version BIGINT NOT NULL,
	written BIGINT NOT NULL,
	value   BYTES  NOT NULL,
	PRIMARY KEY (space, key)
);
CREATE TABLE winnow_logs (
	space    BYTES  NOT NULL PRIMARY KEY,
	id       BIGINT NOT NULL UNIQUE,
	last_seq BIGINT NOT NULL,
	written  BIGINT NOT NULL
);
CREATE TABLE winnow_entries (
	log     BIGINT NOT NULL REFERENCES winnow_logs (id) ON DELETE CASCADE,
	seq     BIGINT NOT NULL,
	written BIGINT NOT NULL,
	value   BYTES  NOT NULL,
	PRIMARY KEY (log, seq)
)`}
}

// Migrate runs the steps that the database has not had, all or none. If there
// are none it only reads, and needs no right to create tables.
func (d *Driver) Migrate(ctx context.Context, steps []string) error {
	var version int
	err := d.Retrying(ctx, func() (err error) {
		version, err = d.version(ctx, d.Reader.QueryRowContext, len(steps))
		return err
	})
	if err != nil || version == len(steps) {
		return err
	}
	return d.write(ctx, func(tx *sql.Tx) error {
		if d.LockSchema != "" {
			if _, err := tx.ExecContext(ctx, d.LockSchema); err != nil {
				return err
			}
		}
		version, err := d.version(ctx, tx.QueryRowContext, len(steps)) // another process may have been first
		if err != nil {
			return err
		}
		for ; version < len(steps); version++ {
			if _, err := tx.ExecContext(ctx, strings.ReplaceAll(steps[version], "BYTES", d.Blob)); err != nil {
				return fmt.Errorf("bringing the tables to version %d: %w", version+1, err)
			}
		}
		_, err = tx.ExecContext(ctx, `UPDATE winnow_schema SET version = $1`, version)
		return err
	})
}

func (d *Driver) version(ctx context.Context, queryRow func(context.Context, string, ...any) *sql.Row, newest int) (int, error) {
	var exists bool
	if err := queryRow(ctx, d.HasSchema).Scan(&exists); err != nil || !exists {
		return 0, err
	}
	var version int
	if err := queryRow(ctx, `SELECT version FROM winnow_schema WHERE version > 0`).Scan(&version); err != nil {
		return 0, fmt.Errorf("reading the version in winnow_schema: %w", err)
	}
	if version > newest {
		return 0, fmt.Errorf("the tables have version %d, and this release reads up to %d: %w", version, newest, driver.ErrNewerFormat)
	}
	return version, nil
}
