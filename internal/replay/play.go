// Package replay runs a recorded conversation through hooks, and compares the
// views with what simpler strategies would have sent.
//
// No model takes part: each call gets the reply that was recorded, whatever its
// view holds. So a replay measures size, cost and what was in sight, and not
// whether the task would have succeeded.
package replay

import (
	"context"
	"fmt"
	"slices"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
)

// A Call is one model call of a replay.
type Call struct {
	// Number counts from 1 to Total.
	Number, Total int
	// Reply is the index of the recorded reply. The messages before it are the history.
	Reply int
	// View is the request that the hooks passed on.
	View *chat.Request
}

// Play makes a call through hook before each assistant message of recording
// that is not its first message, with the hook's tools offered, and passes each
// call to visit.
func Play(ctx context.Context, hook middleware.Hook, recording *chat.Request, visit func(Call) error) error {
	req := *recording
	req.Tools = withTools(req.Tools, middleware.Definitions(hook))
	replies := replyIndexes(recording.Messages)
	for i, at := range replies {
		call := Call{Number: i + 1, Total: len(replies), Reply: at}
		history := req
		history.Messages = recording.Messages[:at:at]
		_, err := middleware.Call(ctx, hook, &history, func(ctx context.Context, view *chat.Request) (*chat.Response, error) {
			call.View = view
			return &chat.Response{Message: recording.Messages[at], Synthetic: true}, ctx.Err()
		})
		if err == nil {
			err = visit(call)
		}
		if err != nil {
			return fmt.Errorf("call %d of %d: %w", call.Number, call.Total, err)
		}
	}
	return nil
}

func replyIndexes(messages []chat.Message) []int {
	var indexes []int
	for i := 1; i < len(messages); i++ {
		if messages[i].Role == chat.RoleAssistant {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// withTools adds the offered tools that the recording does not have already.
func withTools(recorded, offered []chat.Tool) []chat.Tool {
	tools := slices.Clone(recorded)
	for _, tool := range offered {
		if !slices.ContainsFunc(recorded, func(t chat.Tool) bool { return t.Name == tool.Name }) {
			tools = append(tools, tool)
		}
	}
	return tools
}
