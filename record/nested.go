package record

import (
	"slices"
	"unicode"

	"github.com/winnow/winnow/chat"
)

// openingLetters is how much of two system prompts must agree for them to be
// one agent's. More tells more agents apart, and takes in more that varies.
const openingLetters = 80

// takesOver decides whether a head moves to a history that starts with another
// message than any path it has been on. The caller may have edited or trimmed
// the start, or begun afresh. Or the history is that of a nested agent or a side
// call, which inherited the scope and must not become what is resumed.
func (tr *tree) takesOver(name, agent string, system []chat.Message, t turn) bool {
	h := tr.heads[name]
	last := tr.nodes[h.last]
	if h.last == 0 || t.request == nil && (name == agent || h.agent == agent) {
		return true
	}
	if h.agent != agent {
		return false
	}
	// A nested agent runs while its parent waits for a tool.
	calls := last.seen.Calls()
	offered := func(call chat.ToolCall) bool {
		return t.request != nil && slices.ContainsFunc(t.request.Tools, func(tool chat.Tool) bool { return tool.Name == call.Name })
	}
	switch {
	case t.carries(last):
		return true
	case opening(system) == opening(tr.prompts[h.prompt]):
		return len(calls) == 0 || slices.ContainsFunc(calls, offered)
	default:
		// Between turns, a title writer or a guardrail has the shorter history.
		return len(calls) == 0 && t.len() >= last.depth
	}
}

// carries reports whether n is the newest assistant message in the history, as
// it is when the caller has only trimmed or edited the start.
func (t turn) carries(n *node) bool {
	for _, m := range slices.Backward(t.history) {
		if m.Role == chat.RoleAssistant {
			return m.Fingerprint() == n.fingerprint() || n.reply && len(m.Calls()) > 0 && sameCalls(m, n.seen)
		}
	}
	return false
}

func sameCalls(a, b chat.Message) bool {
	return slices.EqualFunc(a.Calls(), b.Calls(), func(a, b chat.ToolCall) bool { return a.ID == b.ID && a.Name == b.Name })
}

// opening returns the first letters of a system prompt, and so none of a clock's digits.
func opening(system []chat.Message) string {
	if len(system) == 0 {
		return ""
	}
	letters := make([]rune, 0, openingLetters)
	for _, r := range system[0].Text() {
		if len(letters) == openingLetters {
			break
		}
		if unicode.IsLetter(r) {
			letters = append(letters, r)
		}
	}
	return string(letters)
}
