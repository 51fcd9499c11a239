package main

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/winnow/winnow/chat"
)

var (
	nightPattern   = regexp.MustCompile(`Report of night (\d+)`)
	failurePattern = regexp.MustCompile(`FAIL: (\w+) on night (\d+)`)
)

// reader plays the model offline. It knows only what the prompt shows it.
func reader(messages []chat.Message) chat.Message {
	if last := messages[len(messages)-1].Text(); last != noMore {
		night := 0
		if seen := nightPattern.FindStringSubmatch(last); seen != nil {
			night, _ = strconv.Atoi(seen[1]) // digits, by the pattern
		}
		return chat.Assistant("", chat.ToolCall{Name: reportTool.Name, Arguments: fmt.Sprintf(`{"night":%d}`, night+1)})
	}
	for _, m := range messages {
		if failure := failurePattern.FindStringSubmatch(m.Text()); failure != nil {
			return chat.Assistant(failure[1] + " failed on night " + failure[2] + ".")
		}
	}
	return chat.Assistant("I see no failure.")
}
