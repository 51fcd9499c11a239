package postgres

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/internal/pgtest"
	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/driver"
	"github.com/winnow/winnow/store/internal/sqldriver"
	"github.com/winnow/winnow/store/storetest"
)

func newPool(t *testing.T, url string) *pgxpool.Pool {
	pool, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func openStore(t *testing.T, url string, cfg store.Config) *store.Store {
	st, err := Open(t.Context(), url, cfg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	return st
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) driver.Driver {
		d := newDriver(newPool(t, pgtest.URL(t)+"&default_transaction_isolation=serializable"))
		require.NoError(t, d.Migrate(t.Context(), sqldriver.Migrations()))
		return d
	})
}

func TestReplicasMayStartAtOnceOnAnEmptyDatabase(t *testing.T) {
	url := pgtest.URL(t)
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			if st, err := Open(t.Context(), url, store.Config{}); assert.NoError(t, err) {
				assert.NoError(t, st.Close())
			}
		})
	}
	wg.Wait()
}

func TestClosingLeavesTheCallersPoolOpen(t *testing.T) {
	pool := newPool(t, pgtest.URL(t))
	st, err := OpenPool(t.Context(), pool, store.Config{})
	require.NoError(t, err)
	require.NoError(t, st.Close())
	assert.NoError(t, pool.Ping(t.Context()))
}

func TestNewerTablesAreRefused(t *testing.T) {
	url := pgtest.URL(t)
	openStore(t, url, store.Config{})
	pgtest.Exec(t, url, "UPDATE winnow_schema SET version = 99")
	_, err := Open(t.Context(), url, store.Config{})
	assert.ErrorIs(t, err, store.ErrNewerFormat)
}

func TestABrokenConnectionIsReplacedUnnoticed(t *testing.T) {
	url := pgtest.URL(t)
	space := openStore(t, url+"&application_name="+t.Name(), store.Config{}).UserSpace("u", "k")
	for i := range int64(3) {
		for _, write := range []bool{true, false} {
			pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = '"+t.Name()+"'")
			var values [][]byte
			if write {
				values = append(values, []byte("entry"))
			}
			end, err := space.Append(t.Context(), values...)
			require.NoError(t, err)
			assert.Equal(t, i+1, end.Seq)
		}
	}
}

func TestAServerThatDoesNotAnswerTimesOut(t *testing.T) {
	url := pgtest.URL(t)
	st := openStore(t, url, store.Config{Timeout: 50 * time.Millisecond})
	tx, err := newPool(t, url).Begin(t.Context())
	require.NoError(t, err)
	defer func() { assert.NoError(t, tx.Rollback(t.Context())) }()
	_, err = tx.Exec(t.Context(), "LOCK TABLE winnow_records")
	require.NoError(t, err)

	_, err = st.UserSpace("u", "k").Get(t.Context(), "key")
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestBadArgumentsAreNamedWithoutThePassword(t *testing.T) {
	_, err := Open(t.Context(), "postgres://ada:secret@127.0.0.1:port/db", store.Config{})
	require.ErrorContains(t, err, "opening the PostgreSQL store")
	assert.NotContains(t, err.Error(), "secret")

	_, err = OpenPool(t.Context(), nil, store.Config{})
	assert.ErrorContains(t, err, "the pool is nil")
}
