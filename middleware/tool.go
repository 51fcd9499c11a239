package middleware

import (
	"context"
	"slices"

	"github.com/winnow/winnow/chat"
)

// A Tool is something that a hook lets the model call. Adapters never add or
// run tools, since the hidden rounds would be missing from your history:
// register them beside your own, or use [Definitions] and [RunTool].
type Tool struct {
	chat.Tool
	// Run takes the call's JSON arguments. The first required parameter is a
	// string, so that a framework which passes bare text can fill it.
	Run func(ctx context.Context, arguments string) (string, error)
}

// A ToolProvider is a hook that offers tools.
type ToolProvider interface {
	Tools() []Tool
}

// Tools returns the tools that hook offers.
func Tools(hook Hook) []Tool { return chainOf(hook).Tools() }

// Definitions returns the hook's tools as a request lists them.
func Definitions(hook Hook) []chat.Tool {
	var definitions []chat.Tool
	for _, t := range Tools(hook) {
		definitions = append(definitions, t.Tool)
	}
	return definitions
}

// RunTool runs call if it names one of the hook's tools, and returns the
// message to append to the history. A tool's error becomes an error result.
func RunTool(ctx context.Context, hook Hook, call chat.ToolCall) (result chat.Message, ok bool) {
	tools := Tools(hook)
	i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name })
	if i < 0 {
		return chat.Message{}, false
	}
	output, err := tools[i].Run(ctx, call.Arguments)
	if err != nil {
		return chat.ErrorResult(call, err), true
	}
	return chat.Result(call, output), true
}
