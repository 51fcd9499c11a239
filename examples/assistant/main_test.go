package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/examples/internal/provider"
)

func TestTheSecondRunRecallsAFactAnEpisodeAndAProcedure(t *testing.T) {
	t.Setenv(provider.KeyVariable, "")
	path := filepath.Join(t.TempDir(), "assistant.db")
	var first, second strings.Builder
	require.NoError(t, run(t.Context(), &first, path))
	require.NoError(t, run(t.Context(), &second, path))

	assert.Contains(t, first.String(), "Run it again")
	for _, want := range []string{
		`remembers 3 conversations`,
		`- fact from the user, .*: I moved to Porto`,
		`- episode, .*Lesson: book_seat failed with "the train is sold out"`,
		`- procedure, .*find_trains\(from, to\), then book_seat\(train\)`,
		`Assistant: You have a seat from Porto to Coimbra\.`,
	} {
		assert.Regexp(t, want, second.String())
	}
	assert.Contains(t, first.String(), `"Porto-Coimbra-0800"`)
	assert.NotContains(t, second.String(), `"Porto-Coimbra-0800"`, "the lesson spares it the train that is full")
}
