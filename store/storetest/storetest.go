package storetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/driver"
)

// Run runs every check as a subtest of t, through a [store.Store], both plain
// and encrypted. Each call of open must return a driver over new, empty storage
// with room for 16 MiB. Run closes it.
func Run(t *testing.T, open func(t *testing.T) driver.Driver) {
	checks := []struct {
		name string
		run  func(*testing.T, *store.Store)
	}{
		{"a get returns what exists in the order asked", getReturnsWhatExists},
		{"any bytes are kept exactly", anyBytesAreKept},
		{"a scan returns a prefix in byte order", scanReturnsAPrefix},
		{"one of many racing writers creates a record", oneWriterCreates},
		{"swaps lose no update", swapsLoseNoUpdate},
		{"a stale version never matches", staleVersionNeverMatches},
		{"a log is read in pages", logIsReadInPages},
		{"a follower sees every entry of racing writers once", followerSeesEveryEntry},
		{"a conditional append needs the true end", conditionalAppend},
		{"erased entries are gone and their numbers stay used", erasedEntriesAreGone},
		{"a follower learns that its log was replaced", followerLearnsOfReplacement},
		{"no name reaches another's data", namesAreIsolated},
		{"a session is deleted with all its kinds", sessionIsDeletedWhole},
		{"expiry takes idle sessions and spares lasting data", expiry},
		{"many sessions are all listed", manySessionsAreListed},
		{"a backup restores everything", backupRestoresEverything},
		{"a backup shows one moment and holds up no writer", backupShowsOneMoment},
		{"an import is all or nothing", importIsAllOrNothing},
	}
	for mode, cfg := range map[string]store.Config{"plain": {}, "encrypted": {Keys: []store.Key{store.NewKey()}}} {
		for _, check := range checks {
			t.Run(mode+"/"+check.name, func(t *testing.T) {
				st, err := store.Open(t.Context(), open(t), cfg)
				require.NoError(t, err)
				t.Cleanup(func() { require.NoError(t, st.Close()) })
				check.run(t, st)
			})
		}
	}
	t.Run("rotation rewrites every value", func(t *testing.T) { rotation(t, open(t)) })
}

// must returns a function that fails the test on err, and otherwise gives v.
func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return v
	}
}

func put(t *testing.T, sp store.Space, key, value string) {
	t.Helper()
	require.NoError(t, sp.Put(t.Context(), map[string][]byte{key: []byte(value)}))
}

func add(t *testing.T, sp store.Space, values ...string) store.Cursor {
	t.Helper()
	raw := make([][]byte, len(values))
	for i, v := range values {
		raw[i] = []byte(v)
	}
	return must(sp.Append(t.Context(), raw...))(t)
}

func recordValues(records []store.Record) (values []string) {
	for _, r := range records {
		values = append(values, string(r.Value))
	}
	return values
}

func entryValues(page store.Page) (values []string) {
	for _, e := range page.Entries {
		values = append(values, string(e.Value))
	}
	return values
}

// contents returns the values of a space's records, and then those of its log.
func contents(t *testing.T, sp store.Space) []string {
	t.Helper()
	return append(recordValues(must(sp.Scan(t.Context(), ""))(t)), entryValues(must(sp.Read(t.Context(), store.Cursor{}, 0))(t))...)
}
