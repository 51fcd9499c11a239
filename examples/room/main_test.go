package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheRoomFinishesAndEveryAgentSaves(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Contains(t, out.String(), "scripted, not real")
	assert.Contains(t, out.String(), "Every service now retries")

	_, table, _ := strings.Cut(out.String(), "saved\n")
	var names []string
	for row := range strings.Lines(table) {
		var m member
		_, err := fmt.Sscan(row, &m.name, &m.calls, &m.whole, &m.filtered, &m.sent)
		require.NoError(t, err)
		names = append(names, m.name)
		assert.Less(t, m.filtered, m.whole, m.name)
		assert.LessOrEqual(t, m.sent, m.filtered, m.name)
		if m.name == "coder" {
			assert.Less(t, m.sent, m.filtered, "the coder's own reading outgrows the window")
		}
	}
	assert.Equal(t, []string{"planner", "coder", "tester"}, names)
}
