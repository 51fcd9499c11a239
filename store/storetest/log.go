package storetest

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/store"
)

func logIsReadInPages(t *testing.T, st *store.Store) {
	sp := st.UserSpace("u", "k")
	assert.Zero(t, add(t, sp))
	var values []string
	for i := range 100 {
		values = append(values, fmt.Sprint(i))
	}
	end := add(t, sp, values...)
	assert.EqualValues(t, 100, end.Seq)
	assert.Equal(t, end, add(t, sp))

	var page store.Page
	for _, want := range [][]string{values[:60], values[60:], nil} {
		page = must(sp.Read(t.Context(), page.Next, 60))(t)
		assert.Equal(t, want, entryValues(page))
		assert.Equal(t, end, page.End)
		assert.False(t, page.Reset)
	}
	assert.Equal(t, end, page.Next)
}

func followerSeesEveryEntry(t *testing.T, st *store.Store) {
	const each = 10
	sp := st.UserSpace("u", "k")
	var wg sync.WaitGroup
	for w := range racers {
		wg.Go(func() {
			for i := range each {
				value := fmt.Append(nil, w, i)
				_, err := sp.Append(t.Context(), value, value)
				assert.NoError(t, err)
			}
		})
	}
	defer wg.Wait()

	var seen []store.Entry
	for cursor := (store.Cursor{}); cursor.Seq < 2*racers*each && !t.Failed(); {
		page := must(sp.Read(t.Context(), cursor, 0))(t)
		seen, cursor = append(seen, page.Entries...), page.Next
	}
	require.Len(t, seen, 2*racers*each)
	distinct := map[string]bool{}
	for i, e := range seen {
		assert.EqualValues(t, i+1, e.Seq)
		assert.Equal(t, seen[i^1].Value, e.Value, "one append's values lie side by side")
		distinct[string(e.Value)] = true
	}
	assert.Len(t, distinct, racers*each)
}

func conditionalAppend(t *testing.T, st *store.Store) {
	sp := st.UserSpace("u", "k")
	_, err := sp.AppendAt(t.Context(), store.Cursor{Log: 1, Seq: 1}, []byte("no"))
	require.ErrorIs(t, err, store.ErrConflict)
	assert.Empty(t, must(st.Users(t.Context()))(t), "a refused append leaves no log behind")

	first := must(sp.AppendAt(t.Context(), store.Cursor{}, []byte("1")))(t)
	second := must(sp.AppendAt(t.Context(), first, []byte("2")))(t)
	for _, stale := range []store.Cursor{{}, first, {Log: second.Log + 1, Seq: second.Seq}} {
		_, err := sp.AppendAt(t.Context(), stale, []byte("no"))
		require.ErrorIs(t, err, store.ErrConflict)
		_, err = sp.AppendAt(t.Context(), stale)
		require.ErrorIs(t, err, store.ErrConflict)
	}
	assert.Equal(t, []string{"1", "2"}, contents(t, sp))
}

func erasedEntriesAreGone(t *testing.T, st *store.Store) {
	sp, other := st.UserSpace("u", "k"), st.UserSpace("v", "k")
	end, otherEnd := add(t, sp, "1", "2", "3"), add(t, other, "x")
	require.NoError(t, sp.Erase(t.Context(), otherEnd, 1))
	require.NoError(t, sp.Erase(t.Context(), end, 3, 2, 99))
	assert.Equal(t, []string{"1"}, contents(t, sp))
	assert.Equal(t, []string{"x"}, contents(t, other))

	require.NoError(t, sp.Erase(t.Context(), end, 1))
	assert.Equal(t, end, must(sp.Read(t.Context(), store.Cursor{}, 0))(t).Next)
	assert.EqualValues(t, 4, add(t, sp, "4").Seq)
}

func followerLearnsOfReplacement(t *testing.T, st *store.Store) {
	sp := st.UserSpace("u", "k")
	cursor := add(t, sp, "old")
	require.NoError(t, sp.Clear(t.Context()))
	page := must(sp.Read(t.Context(), cursor, 0))(t)
	assert.True(t, page.Reset)
	assert.Zero(t, page.Next)

	add(t, sp, "new", "newer")
	page = must(sp.Read(t.Context(), cursor, 0))(t)
	assert.True(t, page.Reset)
	assert.Equal(t, []string{"new", "newer"}, entryValues(page))
}
