package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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

// onDisk says how often text occurs in the file and its write-ahead log.
func onDisk(t *testing.T, path, text string) (n int) {
	for _, name := range []string{path, path + "-wal"} {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		n += bytes.Count(data, []byte(text))
	}
	return n
}

func TestDeletedContentIsOverwritten(t *testing.T) {
	path := tempPath(t)
	st, _ := open(t, path)
	require.Positive(t, onDisk(t, path, "launch code"))
	require.NoError(t, st.UserSpace("ada", "k").Clear(t.Context()))
	assert.Zero(t, onDisk(t, path, "launch code"))
}

// The users' rows share pages, so each deletion moves the rows of the others.
func TestNoTraceStaysOfADeletedUserOrOfWhatWasEncrypted(t *testing.T) {
	const users = 12
	ctx, path, random := t.Context(), tempPath(t), rand.New(rand.NewPCG(1, 2))
	st, err := Open(ctx, path, store.Config{})
	require.NoError(t, err)
	defer st.Close()
	name := func(user int) string { return fmt.Sprintf("person %02d", user) }
	for range 1500 {
		user := name(random.IntN(users))
		_, err := st.UserSpace(user, "k").Append(ctx, bytes.Repeat([]byte("secret of "+user), 1+random.IntN(30)))
		require.NoError(t, err)
	}
	for user := range users - 2 {
		require.NoError(t, st.DeleteUser(ctx, name(user)))
		assert.Zero(t, onDisk(t, path, name(user)), name(user))
	}

	require.Positive(t, onDisk(t, path, "secret"))
	encrypted, err := Open(ctx, path, store.Config{Keys: []store.Key{store.NewKey()}, AcceptPlain: true})
	require.NoError(t, err)
	defer encrypted.Close()
	_, err = encrypted.Rotate(ctx)
	require.NoError(t, err)
	assert.Zero(t, onDisk(t, path, "secret"))
}

func TestADeletionSaysWhenAReaderKeepsTheContentOnDisk(t *testing.T) {
	path := tempPath(t)
	st, d := open(t, path)
	rows, err := d.Reader.Query("SELECT * FROM winnow_entries")
	require.NoError(t, err)
	require.True(t, rows.Next())
	require.ErrorContains(t, st.DeleteUser(t.Context(), "ada"), "may stay on disk")

	require.NoError(t, errors.Join(rows.Err(), rows.Close()))
	require.NoError(t, st.DeleteUser(t.Context(), "ada"))
	assert.Zero(t, onDisk(t, path, "launch code"))
}

func TestAnotherProgramsDatabaseIsLeftAlone(t *testing.T) {
	path := tempPath(t)
	db, err := connect(path, 1, nil)
	require.NoError(t, err)
	_, err = db.Exec("CREATE TABLE orders (id)")
	require.NoError(t, errors.Join(err, db.Close()))
	before, err := os.ReadFile(path)
	require.NoError(t, err)

	_, err = Open(t.Context(), path, store.Config{})
	require.ErrorContains(t, err, "another program's database")
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, before, after)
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
