package storetest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/store"
)

func namesAreIsolated(t *testing.T, st *store.Store) {
	users := []string{"", "a", "A", "a ", "a\x00", "a%", "a%2F", "a/", "a/session/s", "a0", "a_", "ab", "a\xff"}
	spaces := func(user string) []store.Space {
		return []store.Space{st.UserSpace(user, "k"), st.SessionSpace(user, "", "k"), st.SessionSpace(user, "s", "k")}
	}
	for _, user := range users {
		for i, sp := range spaces(user) {
			put(t, sp, "key", fmt.Sprint(user, i))
			add(t, sp, user)
		}
	}
	for n, user := range users {
		assert.Equal(t, slices.Sorted(slices.Values(users[n:])), must(st.Users(t.Context()))(t))
		for i, sp := range spaces(user) {
			assert.Equal(t, []string{fmt.Sprint(user, i), user}, contents(t, sp))
		}
		require.NoError(t, st.DeleteUser(t.Context(), user))
		for _, sp := range spaces(user) {
			assert.Empty(t, contents(t, sp))
		}
	}
}

func sessionIsDeletedWhole(t *testing.T, st *store.Store) {
	add(t, st.SessionSpace("u", "s", "messages"), "hello")
	put(t, st.SessionSpace("u", "s", "checkpoints"), "key", "digest")
	add(t, st.UserSpace("u", "memory"), "fact")
	tick()
	add(t, st.SessionSpace("u", "s2", "messages"), "other")

	sessions := must(st.Sessions(t.Context(), "u"))(t)
	require.Len(t, sessions, 2)
	assert.Equal(t, "s2", sessions[0].ID)
	assert.Equal(t, []string{"checkpoints", "messages"}, sessions[1].Kinds)

	require.NoError(t, st.DeleteSession(t.Context(), "u", "s"))
	assert.Equal(t, sessions[:1], must(st.Sessions(t.Context(), "u"))(t))
	assert.Equal(t, []string{"fact"}, contents(t, st.UserSpace("u", "memory")))
}

// tick returns a time that is later than every write before it, and earlier than every write after it.
func tick() time.Time {
	time.Sleep(time.Millisecond)
	defer time.Sleep(time.Millisecond)
	return time.Now()
}

func expiry(t *testing.T, st *store.Store) {
	idle, active := st.SessionSpace("u", "idle", "k"), st.SessionSpace("u", "active", "k")
	loose, lasting := st.SessionSpace("u", "", "k"), st.UserSpace("u", "k")
	for _, sp := range []store.Space{idle, active, loose, lasting} {
		put(t, sp, "a", "old record")
		add(t, sp, "old entry")
	}
	cutoff := tick()
	add(t, st.SessionSpace("u", "active", "another kind"), "new")
	put(t, loose, "b", "new record")

	assert.Equal(t, 1, must(st.Expire(t.Context(), cutoff))(t))
	assert.Empty(t, contents(t, idle))
	assert.Equal(t, []string{"old record", "old entry"}, contents(t, active))
	assert.Equal(t, []string{"new record"}, contents(t, loose))
	assert.Equal(t, []string{"old record", "old entry"}, contents(t, lasting))
}

func manySessionsAreListed(t *testing.T, st *store.Store) {
	const many = 510 // more than the store reads at once
	for i := range many {
		if sp := st.SessionSpace("u", fmt.Sprint(i), "k"); i%2 == 0 {
			add(t, sp, "entry")
		} else {
			put(t, sp, "key", "record")
		}
	}
	add(t, st.UserSpace("v", "k"), "entry")
	assert.Len(t, must(st.Sessions(t.Context(), "u"))(t), many)
	assert.Equal(t, []string{"u", "v"}, must(st.Users(t.Context()))(t))
}
