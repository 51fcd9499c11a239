package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/internal/sqldriver"
)

// connectTimeout applies if the URL sets none, where the system would wait for minutes.
const connectTimeout = 10 * time.Second

// The server's error codes.
const (
	diskFull      = "53100"
	adminShutdown = "57P01"
	crashShutdown = "57P02"
)

// Open connects to the database at url, in any form that [pgxpool.ParseConfig]
// takes, and creates its tables or brings them up to date.
func Open(ctx context.Context, url string, cfg store.Config) (*store.Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL store: %w", err)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL store: %w", err)
	}
	d := newDriver(pool)
	d.OnClose = pool.Close
	return open(ctx, d, cfg)
}

// OpenPool is [Open] over a pool of your own, which closing the store leaves open.
func OpenPool(ctx context.Context, pool *pgxpool.Pool, cfg store.Config) (*store.Store, error) {
	if pool == nil {
		return nil, errors.New("opening the PostgreSQL store: the pool is nil")
	}
	return open(ctx, newDriver(pool), cfg)
}

func open(ctx context.Context, d *sqldriver.Driver, cfg store.Config) (st *store.Store, err error) {
	if err = d.Migrate(ctx, sqldriver.Migrations()); err != nil {
		err = errors.Join(err, d.Close())
	} else {
		st, err = store.Open(ctx, d, cfg)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL store: %w", err)
	}
	return st, nil
}

func newDriver(pool *pgxpool.Pool) *sqldriver.Driver {
	db := stdlib.OpenDBFromPool(pool)
	return &sqldriver.Driver{Reader: db, Writer: db, Dialect: sqldriver.Dialect{
		Blob: "BYTEA",
		// Unlike to_regclass, this sees a table that was made while the transaction waited for the lock.
		HasSchema:  `SELECT count(*) > 0 FROM pg_tables WHERE tablename = 'winnow_schema' AND schemaname = ANY (current_schemas(false))`,
		LockSchema: `SELECT pg_advisory_xact_lock(hashtext('winnow_schema'))`,
		KeyIn:      `key = ANY ($2)`,
		KeyList:    byteList,
		// After a restart of the server, every connection in the pool may be dead.
		Retry: func(err error, failures int) bool {
			return disconnected(err) && failures <= int(pool.Stat().MaxConns())
		},
		Full: func(err error) bool { return code(err) == diskFull },
	}}
}

func byteList(keys []string) any {
	list := make([][]byte, len(keys))
	for i, key := range keys {
		list[i] = []byte(key)
	}
	return list
}

// disconnected reports whether a connection broke, as opposed to a new one being refused.
func disconnected(err error) bool {
	if _, refused := errors.AsType[*pgconn.ConnectError](err); refused {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn) ||
		code(err) == adminShutdown || code(err) == crashShutdown
}

func code(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}
