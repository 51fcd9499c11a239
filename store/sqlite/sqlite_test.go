package sqlite

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/driver"
	"github.com/winnow/winnow/store/internal/sqldriver"
	"github.com/winnow/winnow/store/storetest"
)

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "winnow.db") }

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) driver.Driver {
		d, err := openDriver(t.Context(), tempPath(t), false)
		require.NoError(t, err)
		return d
	})
}

// open returns a store with one entry in ada's space, and its driver.
func open(t *testing.T, path string) (*store.Store, *sqldriver.Driver) {
	d, err := openDriver(t.Context(), path, true)
	require.NoError(t, err)
	st, err := store.Open(t.Context(), d, store.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	_, err = st.UserSpace("ada", "k").Append(t.Context(), []byte("the launch code"))
	require.NoError(t, err)
	return st, d
}

func TestOnlyTheOwnerCanReadTheFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "touched"), nil, 0o644))
	open(t, filepath.Join(dir, "touched"))
	open(t, filepath.Join(dir, "odd?mode=ro #%41.db"))

	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 6, "each has its write-ahead log and its index")
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode(), file.Name())
	}
}

func TestDeletedContentLeavesTheFiles(t *testing.T) {
	path := tempPath(t)
	onDisk := func() (all string) {
		for _, name := range []string{path, path + "-wal"} {
			data, err := os.ReadFile(name)
			require.NoError(t, err)
			all += string(data)
		}
		return all
	}
	st, _ := open(t, path)
	require.Contains(t, onDisk(), "launch code")
	require.NoError(t, st.DeleteUser(t.Context(), "ada"))
	assert.NotContains(t, onDisk(), "launch code")
}

func TestAFullFileRefusesAWriteAndStaysSound(t *testing.T) {
	st, d := open(t, tempPath(t))
	_, err := d.Writer.Exec("PRAGMA max_page_count = 20")
	require.NoError(t, err)
	_, err = st.UserSpace("ada", "k").Append(t.Context(), []byte("small"), make([]byte, 1<<20))
	require.ErrorIs(t, err, store.ErrFull)

	end, err := st.UserSpace("ada", "k").Append(t.Context(), []byte("small"))
	require.NoError(t, err)
	assert.EqualValues(t, 2, end.Seq)
}

func TestWaitingForAnotherWriterCanBeCancelled(t *testing.T) {
	path := tempPath(t)
	st, _ := open(t, path)
	_, other := open(t, path)
	tx, err := other.Writer.Begin()
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = st.UserSpace("ada", "k").Append(ctx, []byte("blocked"))
	require.ErrorIs(t, err, context.DeadlineExceeded)

	require.NoError(t, tx.Rollback())
	_, err = st.UserSpace("ada", "k").Append(t.Context(), []byte("free"))
	assert.NoError(t, err)
}

func TestManyMayCreateOneFileAtOnce(t *testing.T) {
	for range 5 {
		path := tempPath(t)
		var wg sync.WaitGroup
		for range 6 {
			wg.Go(func() {
				if st, err := Open(t.Context(), path, store.Config{}); assert.NoError(t, err) {
					assert.NoError(t, st.Close())
				}
			})
		}
		wg.Wait()
	}
}

func TestTablesMigrateForwardWholeAndNeverBack(t *testing.T) {
	const step = "ALTER TABLE winnow_logs ADD COLUMN later BYTES"
	path := tempPath(t)
	st, d := open(t, path)
	require.ErrorContains(t, d.Migrate(t.Context(), append(sqldriver.Migrations(), step, "not SQL")), "to version 3")
	require.NoError(t, d.Migrate(t.Context(), append(sqldriver.Migrations(), step)))

	page, err := st.UserSpace("ada", "k").Read(t.Context(), store.Cursor{}, 0)
	require.NoError(t, err)
	assert.Len(t, page.Entries, 1)
	_, err = Open(t.Context(), path, store.Config{})
	assert.ErrorIs(t, err, store.ErrNewerFormat)
}

func TestABadPathIsNamed(t *testing.T) {
	text := tempPath(t)
	require.NoError(t, os.WriteFile(text, []byte("a shopping list"), 0o600))
	for path, want := range map[string]string{
		"":          "give the path of a file",
		":memory:":  "use store.InMemory",
		t.TempDir(): "not a regular file",
		text:        "not a database",
		filepath.Join(t.TempDir(), "missing", "a.db"): "missing",
	} {
		_, err := Open(t.Context(), path, store.Config{})
		assert.ErrorContains(t, err, want)
	}
}
