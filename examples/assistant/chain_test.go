package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	"github.com/winnow/winnow/memory"
	"github.com/winnow/winnow/middleware"
)

func TestAttachmentsKeepThePrefixUntilACompactionDropsTheOldOnes(t *testing.T) {
	ctx := chat.WithScope(t.Context(), chat.Scope{User: "ana", Session: "long"})
	mem, err := memory.New(memory.Config{})
	require.NoError(t, err)
	defer mem.Close()
	_, err = mem.Remember(ctx, memory.Fact{Text: "Takes a window seat on the train"})
	require.NoError(t, err)
	manager, err := contextmgr.New(contextmgr.Config{Window: 3000})
	require.NoError(t, err)

	attached := func(m chat.Message) bool {
		return slices.ContainsFunc(m.Parts, func(p chat.Part) bool { return p.Injected && strings.Contains(p.Text, "window seat") })
	}
	var history, previous []chat.Message
	compactions := 0
	for i := range 40 {
		history = append(history, chat.User(fmt.Sprint("Is there a seat on train ", i, "?")))
		resp, err := middleware.Call(ctx, middleware.Chain(mem, manager), &chat.Request{Messages: history}, func(_ context.Context, view *chat.Request) (*chat.Response, error) {
			assert.True(t, attached(view.Messages[len(view.Messages)-1]))
			if report, _ := view.Report("contextmgr"); report.Compaction != "" {
				compactions++
				assert.False(t, attached(view.Messages[0]))
			} else if i > 0 {
				assert.Equal(t, previous, view.Messages[:len(previous)])
			}
			previous = view.Messages
			return &chat.Response{Message: chat.Assistant(strings.Repeat("There is one by the door. ", 10))}, nil
		})
		require.NoError(t, err)
		history = append(history, resp.Message)
	}
	assert.Positive(t, compactions)
}
