package outcome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
)

// NameWords splits the name of a tool or a field into lower-case words, and
// leaves out an MCP server's prefix: "mcp__jira__createIssue" is "create", "issue".
func NameWords(name string) []string {
	if i := strings.LastIndex(name, "__"); i >= 0 {
		name = name[i+2:]
	}
	words := make([]string, 0, 4)
	start := 0
	for i := 0; i <= len(name); i++ {
		separator := i == len(name) || !isLetter(name[i]) && !isDigit(name[i])
		if !separator && (i == start || !isUpper(name[i]) || isUpper(name[i-1])) {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; separator {
			start++
		}
	}
	return words
}

// Finish recognises a call by which an agent declares its task, or one of its
// objectives, finished, and returns what it said.
func Finish(call chat.ToolCall) (keyLine string, ok bool) {
	words := NameWords(call.Name)
	switch strings.Join(words, " ") {
	case "finish", "done", "submit", "final answer", "submit answer", "attempt completion", "task complete",
		"task completed", "task done", "complete task", "finish task", "mark complete":
		if gjson.Get(call.Arguments, "success").Type == gjson.False {
			return "", false
		}
	default:
		aboutTask := slices.Contains(words, "task") || slices.Contains(words, "objective") || slices.Contains(words, "goal")
		if !aboutTask || slices.Contains(words, "list") || !IsDoneStatus(gjson.Get(call.Arguments, "status").Str) {
			return "", false
		}
	}
	return cmp.Or(FirstLine(longestArgument(call)), call.Name), true
}

// PlanningCall recognises a call to a planning tool, and returns the first
// line of the thought that it holds, if any.
func PlanningCall(call chat.ToolCall) (keyLine string, ok bool) {
	if !IsPlanningTool(NameWords(call.Name)) {
		return "", false
	}
	return FirstLine(longestArgument(call)), true
}

// IsPlanningTool reports whether the words of a name are those of a tool that
// only holds the agent's thoughts or its to-do list.
func IsPlanningTool(name []string) bool {
	for _, word := range name {
		switch word {
		case "think", "thinking", "sequentialthinking", "todo", "todos", "todowrite", "todolist", "planning", "planner":
			return true
		}
	}
	if !slices.Contains(name, "plan") {
		return false
	}
	// A data plan or a pension plan is something else.
	return len(name) == 1 || slices.Contains(name, "mode") ||
		len(name) == 2 && slices.Contains([]string{"update", "create", "write", "set"}, name[0])
}

func longestArgument(call chat.ToolCall) (longest string) {
	gjson.Parse(call.Arguments).ForEach(func(_, value gjson.Result) bool {
		if len(value.Str) > len(longest) {
			longest = value.Str
		}
		return true
	})
	return longest
}

// Planning returns the sentence in which a speaker lays out a plan. Saying
// what the very next call does ("Let me read the file") is not a plan.
func Planning(text string) (sentence string, ok bool) {
	previous := ""
	for sentence := range Sentences(text) {
		lower := strings.ToLower(sentence)
		switch {
		case namesPlan(lower), startsWith(lower, "first, i", "first i") && containsAny(text, " then ", "Then"):
			return sentence, true
		case startsWith(lower, "1. ", "1) ", "step 1") && announcesSteps(strings.ToLower(previous)):
			return previous + " " + sentence, true
		}
		previous = sentence
	}
	return "", false
}

func namesPlan(lower string) bool {
	return lower == "plan" ||
		startsWith(lower, "plan:", "thought:", "todo:", "next steps", "strategy:", "approach:", "[ ] ") ||
		containsAny(lower, "my approach", "my strategy") ||
		strings.Contains(lower, "plan") &&
			containsAny(lower, "my plan", "the plan is", "the plan:", "a plan", "i plan to", "let me plan", "implementation plan", "revised plan")
}

// announcesSteps reports whether the list after this sentence is of things to do.
func announcesSteps(lower string) bool {
	return containsAny(lower, "i'll", "i will", "we'll", "i need to", "we need to", "i should", "let me", "let's", "steps") &&
		!containsAny(lower, "summar", "recap")
}
