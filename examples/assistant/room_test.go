package main

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/audience"
	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory"
	"github.com/winnow/winnow/middleware"
)

func TestMemoryDoesNotHandBackWhatTheAudienceFilterHid(t *testing.T) {
	mem, err := memory.New(memory.Config{})
	require.NoError(t, err)
	defer mem.Close()
	_, err = mem.Remember(chat.WithScope(t.Context(), chat.Scope{User: "ana"}), memory.Fact{Text: "Has a peanut farm"})
	require.NoError(t, err)
	filter, err := audience.New(audience.Config{})
	require.NoError(t, err)

	var history []chat.Message
	// ask returns the last message of the agent's view, and what its search finds.
	ask := func(agent, text string) (shown, found string) {
		ctx := chat.WithScope(t.Context(), chat.Scope{User: "ana", Session: "room", Agent: agent})
		search := chat.ToolCall{ID: agent, Name: "search_memory", Arguments: `{"query":"peanuts"}`}
		history = append(history, chat.User("@"+agent+" "+text))
		_, err := middleware.Call(ctx, middleware.Chain(filter, mem), &chat.Request{Messages: history}, func(_ context.Context, view *chat.Request) (*chat.Response, error) {
			for _, p := range view.Messages[len(view.Messages)-1].Parts {
				shown += p.Text
			}
			return &chat.Response{Message: chat.Assistant("", search)}, nil
		})
		require.NoError(t, err)
		result, _ := middleware.RunTool(ctx, mem, search)
		return shown, result.Text()
	}

	_, found := ask("doctor", "this is for you. I'm allergic to peanuts.")
	assert.Contains(t, found, "allergic")

	shown, found := ask("cook", "peanuts?")
	for _, text := range []string{shown, found} {
		assert.NotContains(t, text, "allergic")
		assert.Contains(t, text, "peanut farm", "what is known from elsewhere is still recalled")
	}
}
