package contextmgr_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
)

func TestManualCompactionAndPreview(t *testing.T) {
	var focus string
	a := newAgent(t, contextmgr.Config{Window: 100_000, Summarizer: summarizerFunc(func(_ context.Context, req contextmgr.SummaryRequest) (string, error) {
		focus = req.Focus
		return "Twenty files were read.", nil
	})})
	whole, stats := a.work(20), a.Stats(a.ctx)

	preview, err := a.Preview(a.ctx, a.request())
	require.NoError(t, err)
	assert.InDelta(t, size(whole)/2, size(preview), 300)
	assert.Equal(t, stats, a.Stats(a.ctx))
	assert.Equal(t, whole.Messages, a.view().Messages, "a preview changes nothing")

	a.say(chat.Assistant("Done reading."))
	compacted, err := a.Compact(a.ctx, a.request(), contextmgr.CompactOptions{Focus: "file names"})
	require.NoError(t, err)
	assert.Equal(t, "file names", focus)
	assert.Contains(t, digestOf(compacted), "Twenty files were read.")
	a.say(chat.User("Go on."))
	assert.True(t, extends(a.view(), compacted))
}

func TestManualCompactionSparesAShortChat(t *testing.T) {
	a := newAgent(t, contextmgr.Config{Window: 100_000})
	a.say(chat.Assistant("Which account?"), chat.User("Account 9912, and never email the customer."),
		chat.Assistant("Shall I refund 40 euros?"), chat.User("yes"), chat.Assistant("Refunded."))
	view, err := a.Compact(a.ctx, a.request(), contextmgr.CompactOptions{})
	require.NoError(t, err)
	assert.Contains(t, text(view.Messages...), "never email")
}
