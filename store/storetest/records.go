package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/store"
)

const racers = 6

func getReturnsWhatExists(t *testing.T, st *store.Store) {
	sp := st.SessionSpace("u", "s", "k")
	assert.Empty(t, must(sp.Get(t.Context(), "a"))(t))
	put(t, sp, "a", "replaced")
	require.NoError(t, sp.Put(t.Context(), map[string][]byte{"a": []byte("1"), "b": []byte("2"), "c": []byte("3")}))
	require.NoError(t, sp.Delete(t.Context(), "b", "absent"))

	keys := []string{"c", "b", "a", "c"}
	for i := range 2000 {
		keys = append(keys, fmt.Sprint("absent", i))
	}
	found := must(sp.Get(t.Context(), keys...))(t)
	require.Equal(t, []string{"3", "1", "3"}, recordValues(found))
	assert.Equal(t, "c", found[0].Key)
	assert.WithinDuration(t, time.Now(), found[0].Time, time.Minute)
}

func anyBytesAreKept(t *testing.T, st *store.Store) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	longest := strings.NewReplacer("%", "a", "/", "b").Replace(string(noise[:2000]))
	sp := st.SessionSpace(longest, "\x00\xff'", "k")
	values := []string{"", "\x00", "\xff\xfe not UTF-8", string(noise)}
	for i, key := range []string{"\x00", "\xff\"", `\x41`, string(noise[2000:2512])} {
		buffer := []byte(values[i])
		require.NoError(t, sp.Put(t.Context(), map[string][]byte{key: buffer}))
		must(sp.Append(t.Context(), buffer))(t)
		clear(buffer)
		assert.Equal(t, values[i:i+1], recordValues(must(sp.Get(t.Context(), key))(t)))
	}
	assert.Equal(t, values, entryValues(must(sp.Read(t.Context(), store.Cursor{}, 0))(t)))
}

func scanReturnsAPrefix(t *testing.T, st *store.Store) {
	sp := st.UserSpace("u", "k")
	for _, key := range []string{"b", "a\xff\xff", "aB", "a", "aa", "A", "a%", "\x00"} {
		put(t, sp, key, key)
	}
	add(t, sp, "an entry")
	assert.Equal(t, []string{"a", "a%", "aB", "aa", "a\xff\xff"}, recordValues(must(sp.Scan(t.Context(), "a"))(t)))
	assert.Equal(t, []string{"a%"}, recordValues(must(sp.Scan(t.Context(), "a%"))(t)))
	assert.Len(t, must(sp.Scan(t.Context(), ""))(t), 8)
}

func oneWriterCreates(t *testing.T, st *store.Store) {
	sp := st.SessionSpace("u", "s", "k")
	var wg sync.WaitGroup
	var created [racers][]store.Record
	for i := range racers {
		wg.Go(func() {
			if stored, err := sp.Swap(t.Context(), "key", 0, []byte(strconv.Itoa(i))); !errors.Is(err, store.ErrConflict) {
				assert.NoError(t, err)
				created[i] = []store.Record{stored}
			}
		})
	}
	wg.Wait()
	require.Len(t, slices.Concat(created[:]...), 1)
	assert.Equal(t, slices.Concat(created[:]...), must(sp.Get(t.Context(), "key"))(t))
}

func swapsLoseNoUpdate(t *testing.T, st *store.Store) {
	const each = 5
	sp := st.UserSpace("u", "k")
	put(t, sp, "tally", "")
	var wg sync.WaitGroup
	for range racers {
		wg.Go(func() {
			for done := 0; done < each; {
				found, err := sp.Get(t.Context(), "tally")
				if !assert.NoError(t, err) || !assert.Len(t, found, 1) {
					return
				}
				if _, err = sp.Swap(t.Context(), "tally", found[0].Version, append(found[0].Value, '|')); !errors.Is(err, store.ErrConflict) {
					assert.NoError(t, err)
					done++
				}
			}
		})
	}
	wg.Wait()
	assert.Equal(t, []string{strings.Repeat("|", racers*each)}, contents(t, sp))
}

func staleVersionNeverMatches(t *testing.T, st *store.Store) {
	sp := st.UserSpace("u", "k")
	first := must(sp.Swap(t.Context(), "key", 0, []byte("1")))(t)
	require.NoError(t, sp.Delete(t.Context(), "key"))
	_, err := sp.Swap(t.Context(), "key", first.Version, []byte("2"))
	require.ErrorIs(t, err, store.ErrConflict)

	must(sp.Swap(t.Context(), "key", 0, []byte("3")))(t)
	for _, version := range []int64{0, first.Version} {
		_, err = sp.Swap(t.Context(), "key", version, []byte("4"))
		require.ErrorIs(t, err, store.ErrConflict)
	}
	assert.Equal(t, []string{"3"}, contents(t, sp))
}
