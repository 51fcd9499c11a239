package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/winnow/winnow/chat"
)

var (
	released = regexp.MustCompile(`status "(Order \d+ was released\.)"`)
	// targets are what the script clicks, best first. Each captures a ref and a label.
	targets = []*regexp.Regexp{
		regexp.MustCompile(`(e\d+) button "(Release)"`),
		regexp.MustCompile(`(e\d+) link "(Order \d+)".*\n.*\n.*"On hold"`),
		regexp.MustCompile(`(e\d+) button "(Next page)"`),
	}
)

// scriptedModel stands in for a model. Like one, it knows only what is in its view.
func scriptedModel(_ context.Context, view *chat.Request) (*chat.Response, error) {
	id := fmt.Sprint("call_", len(view.Original().Messages))
	last := view.Messages[len(view.Messages)-1]
	if last.Role != chat.RoleTool {
		return reply("Look at the page.", chat.ToolCall{ID: id, Name: "snapshot", Arguments: "{}"}), nil
	}
	screen := last.Text()
	if m := released.FindStringSubmatch(screen); m != nil {
		return reply(m[1]), nil
	}
	for _, target := range targets {
		if m := target.FindStringSubmatch(screen); m != nil {
			click := chat.ToolCall{ID: id, Name: "click", Arguments: fmt.Sprintf(`{"ref":%q}`, m[1])}
			return reply(fmt.Sprintf("Click %s, %q.", m[1], m[2]), click), nil
		}
	}
	return nil, errors.New("the script found nothing to click in:\n" + screen)
}

func reply(text string, calls ...chat.ToolCall) *chat.Response {
	return &chat.Response{Message: chat.Assistant(text, calls...), Synthetic: true}
}
