package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
)

const (
	task         = "Check the shipments of the last 20 days."
	days         = 20
	dayArguments = `{"day":%d}`
)

// scriptedModel asks for the day after the last one that it sees. Like a real
// model, it knows only what the request tells it.
func scriptedModel(_ context.Context, req *chat.Request) (*chat.Response, error) {
	day := 0
	for _, e := range chat.Exchanges(req.Messages) {
		if _, err := fmt.Sscanf(e.Call.Arguments, dayArguments, &day); err != nil {
			return nil, err
		}
	}
	if day == days {
		return &chat.Response{Message: chat.Assistant(fmt.Sprintf("All %d days are checked.", days))}, nil
	}
	call := chat.ToolCall{ID: fmt.Sprint("call_", day+1), Name: "read_day", Arguments: fmt.Sprintf(dayArguments, day+1)}
	return &chat.Response{Message: chat.Assistant("", call)}, nil
}

func readDay(call chat.ToolCall) chat.Message {
	var rows strings.Builder
	for i := range 20 {
		fmt.Fprintf(&rows, "shipment %s-%d left warehouse %d and arrived on time\n", strings.TrimPrefix(call.ID, "call_"), i, i%7)
	}
	return chat.Result(call, rows.String())
}
