package main

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
)

func TestTheAgentFinishesFromOutlinesInsideItsWindow(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	for _, want := range []string{"scripted, not a real one", "[screen outline", "after a compaction", "Order 7342 was released."} {
		assert.Contains(t, out.String(), want)
	}

	var history int
	for _, step := range regexp.MustCompile(`(?m)^ +\d+ +(\d+) +(\d+) `).FindAllStringSubmatch(out.String(), -1) {
		history, _ = strconv.Atoi(step[1])
		sent, _ := strconv.Atoi(step[2])
		assert.Less(t, sent, window)
	}
	assert.Greater(t, history, 3*window)
}

func TestARefFromAnOldSnapshotFails(t *testing.T) {
	shop := &site{}
	click := chat.ToolCall{Name: "click", Arguments: `{"ref":"e4"}`}
	shop.snapshot()
	assert.False(t, shop.run(click).Parts[0].Result.IsError)
	assert.True(t, shop.run(click).Parts[0].Result.IsError)
}
