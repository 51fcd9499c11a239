package storetest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/driver"
)

// fill writes values of every awkward sort, a log with a gap, and a log with no entries left.
func fill(t *testing.T, st *store.Store) {
	for _, sp := range []store.Space{st.SessionSpace("u", "s", "k"), st.UserSpace("u\xff", "k")} {
		values := []string{"", `{"a":"<b>"}`, `{"a": 1}`, `{},{}`, "null", "\x00\xff", "erased"}
		for _, v := range values {
			put(t, sp, "\xfe"+v, v)
		}
		require.NoError(t, sp.Erase(t.Context(), add(t, sp, values...), 7))
	}
	emptied := st.UserSpace("u", "emptied")
	require.NoError(t, emptied.Erase(t.Context(), add(t, emptied, "erased"), 1))
}

func export(t *testing.T, st *store.Store) string {
	var out strings.Builder
	require.NoError(t, st.Export(t.Context(), &out))
	return out.String()
}

func deleteAll(t *testing.T, st *store.Store) {
	for _, user := range must(st.Users(t.Context()))(t) {
		require.NoError(t, st.DeleteUser(t.Context(), user))
	}
}

func backupRestoresEverything(t *testing.T, st *store.Store) {
	fill(t, st)
	sp := st.SessionSpace("u", "s", "k")
	before, values, cursor := export(t, st), contents(t, sp), add(t, sp)
	var backup bytes.Buffer
	require.NoError(t, st.Backup(t.Context(), &backup))
	require.ErrorContains(t, st.Restore(t.Context(), bytes.NewReader(backup.Bytes())), "not empty")

	for _, archive := range []string{backup.String(), before} {
		deleteAll(t, st)
		require.NoError(t, st.Restore(t.Context(), strings.NewReader(archive)))
		assert.Equal(t, before, export(t, st))
		assert.Equal(t, values, contents(t, sp))
		assert.True(t, must(sp.Read(t.Context(), cursor, 0))(t).Reset)
		assert.EqualValues(t, 8, add(t, sp, "next").Seq)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func backupShowsOneMoment(t *testing.T, st *store.Store) {
	spaces := []store.Space{st.UserSpace("a", "k"), st.UserSpace("z", "k")}
	for _, sp := range spaces {
		large := strings.Repeat("x", 64<<10) // so that writing starts before reading ends
		put(t, sp, "key", large)
		add(t, sp, large)
	}
	before := export(t, st)

	var backup bytes.Buffer
	require.NoError(t, st.Backup(t.Context(), writerFunc(func(p []byte) (int, error) {
		for _, sp := range spaces {
			put(t, sp, "key", "late")
			add(t, sp, "late")
		}
		return backup.Write(p)
	})))
	deleteAll(t, st)
	require.NoError(t, st.Restore(t.Context(), &backup))
	assert.True(t, before == export(t, st), "the backup holds later writes")
}

func importIsAllOrNothing(t *testing.T, st *store.Store) {
	fill(t, st)
	archive := export(t, st)
	require.NoError(t, st.DeleteUser(t.Context(), "u"))
	before := export(t, st)
	require.ErrorIs(t, st.Import(t.Context(), strings.NewReader(archive)), store.ErrConflict)
	assert.Equal(t, before, export(t, st))

	deleteAll(t, st)
	require.ErrorIs(t, st.Import(t.Context(), strings.NewReader(archive+archive)), store.ErrConflict)
	require.ErrorContains(t, st.Import(t.Context(), strings.NewReader(archive[:len(archive)-5])), "cut off")
	assert.Empty(t, must(st.Users(t.Context()))(t))
}

// shared lets several stores use one driver.
type shared struct{ driver.Driver }

func (shared) Close() error { return nil }

func rotation(t *testing.T, d driver.Driver) {
	t.Cleanup(func() { require.NoError(t, d.Close()) })
	open := func(acceptPlain bool, keys ...store.Key) (*store.Store, error) {
		return store.Open(t.Context(), shared{d}, store.Config{Keys: keys, AcceptPlain: acceptPlain})
	}
	st := must(open(false))(t)
	fill(t, st)
	const many = 510 // more than the store reads at once
	sp, records := st.UserSpace("v", "k"), map[string][]byte{}
	for i := range many {
		records[fmt.Sprint(i)] = nil
	}
	require.NoError(t, sp.Put(t.Context(), records))
	cursor, before := add(t, sp, make([]string, many)...), export(t, st)

	first, second := store.NewKey(), store.NewKey()
	assert.Equal(t, 2*many+26, must(must(open(true, first))(t).Rotate(t.Context()))(t))
	assert.Equal(t, 2*many+26, must(must(open(false, second, first))(t).Rotate(t.Context()))(t))

	_, err := open(false, first)
	require.ErrorIs(t, err, store.ErrKey)
	st = must(open(false, second))(t)
	assert.Zero(t, must(st.Rotate(t.Context()))(t))
	assert.Equal(t, before, export(t, st))
	assert.Equal(t, cursor, add(t, st.UserSpace("v", "k")))
}
