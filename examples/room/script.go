package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
)

var services = []string{"cart", "billing", "search", "shipping", "reviews", "accounts"}

// planner asks for the service after the one that it has just heard about.
func planner() chat.Model {
	return func(_ context.Context, req *chat.Request) (*chat.Response, error) {
		next := lastService(req) + 1
		if next == len(services) {
			return reply("Every service now retries, and passes its tests."), nil
		}
		return reply(fmt.Sprintf("@coder add retries to %s.", services[next])), nil
	}
}

// worker runs its tool on the service that it was told about, and then hands on.
func worker(tool, handoff string) chat.Model {
	return func(_ context.Context, req *chat.Request) (*chat.Response, error) {
		i := lastService(req)
		if i < 0 {
			return nil, fmt.Errorf("the view does not say which service to give to %s", tool)
		}
		if req.Messages[len(req.Messages)-1].Role == chat.RoleTool {
			return reply(fmt.Sprintf(handoff, services[i])), nil
		}
		return reply("", chat.ToolCall{ID: "call_1", Name: tool, Arguments: fmt.Sprintf(`{"service":%q}`, services[i])}), nil
	}
}

func reply(text string, calls ...chat.ToolCall) *chat.Response {
	return &chat.Response{Message: chat.Assistant(text, calls...), Synthetic: true}
}

// lastService returns the index of the service that the view's newest message names, or -1.
func lastService(req *chat.Request) int {
	return serviceIn(req.Messages[len(req.Messages)-1].Text())
}

func serviceIn(text string) int {
	for i, service := range services {
		if strings.Contains(text, service) {
			return i
		}
	}
	return -1
}

// runTool makes up a page of source, or of test output.
func runTool(call chat.ToolCall) string {
	service := services[serviceIn(call.Arguments)]
	var out strings.Builder
	for i := range 30 {
		if call.Name == "read_source" {
			fmt.Fprintf(&out, "func (c *Client) Get%d(ctx context.Context) error { return c.do(ctx, \"/%s/%d\") }\n", i, service, i)
		} else {
			fmt.Fprintf(&out, "--- PASS: TestRetry/%s_%d (0.01s)\n", service, i)
		}
	}
	return out.String()
}
