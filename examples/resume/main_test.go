package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSecondRunGoesOnWhereTheFirstStopped(t *testing.T) {
	runAt := func(path string, calls int) string {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, path, calls))
		return out.String()
	}
	path := filepath.Join(t.TempDir(), "stopped.db")
	first, second := runAt(path, 12), runAt(path, 12)
	assert.Contains(t, first, "(compaction")
	assert.Contains(t, first, "read_day {\"day\":12}\nStopped.")
	assert.Contains(t, second, "Resuming after 24 messages. The goal: "+task)
	assert.Contains(t, second, `interrupted call again: read_day {"day":12}`)
	assert.NotContains(t, second, `{"day":11}`)
	assert.Contains(t, second, "All 20 days are checked.")

	unbroken := runAt(filepath.Join(t.TempDir(), "unbroken.db"), 100)
	assert.Equal(t, strings.Count(unbroken, "(compaction"), strings.Count(first+second, "(compaction"))
}
