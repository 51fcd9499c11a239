package memory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/outcome"
)

// A conversation reads a history as turns and runs. It does its work on demand,
// since a call needs only the end of a long history.
type conversation struct {
	session  string // as the scope gives it
	messages []chat.Message
}

// said returns the words of message i, or "" if it is not something that a person or an agent said.
func (c conversation) said(i int) string {
	m := &c.messages[i]
	if m.Role != chat.RoleUser && m.Role != chat.RoleAssistant || m.Sender.Kind == chat.SenderWorld || m.Sender.Kind == chat.SenderNotice {
		return ""
	}
	var text string
	for j := range m.Parts {
		if p := &m.Parts[j]; p.Kind == chat.KindText && !p.Injected {
			if text != "" {
				text += "\n"
			}
			text += p.Text
		}
	}
	if _, observation := outcome.Unwrap(text); observation && m.Role == chat.RoleUser {
		return ""
	}
	return strings.TrimSpace(text)
}

// human reports whether message i is something that a person said.
func (c conversation) human(i int) bool {
	t := Turn{Role: c.messages[i].Role, Sender: c.messages[i].Sender}
	return t.human() && c.said(i) != ""
}

// contextBytes is how much of the turn before goes into a turn's identity.
const contextBytes = 200

// id identifies the turn of message i by its words and the end of the turn
// before. That tells one "yes" from another, and stays the same when the
// caller trims the history, leaves out tool rounds, or names the senders later.
func (c conversation) id(kind string, i int, more ...string) string {
	var before string
	for j := i - 1; j >= 0 && before == ""; j-- {
		before = c.said(j)
	}
	return newID(kind, append([]string{c.session, before[max(len(before)-contextBytes, 0):], c.said(i)}, more...)...)
}

func (c conversation) turnID(i int) string { return c.id("turn", i) }

// lastHuman returns the index of the last thing that a person said before end, or -1.
func (c conversation) lastHuman(end int) int {
	for end--; end >= 0 && !c.human(end); {
		end--
	}
	return end
}

// runStart returns the index of the request that the messages before end serve.
// What a person says in answer to a question, or in the midst of tool calls,
// carries the same request on.
func (c conversation) runStart(end int) int {
	start := c.lastHuman(end)
	for start > 0 && c.continues(start) {
		start = c.lastHuman(start)
	}
	return max(start, 0)
}

var (
	asks   = regexp.MustCompile(`(?i)[?？]|please (provide|confirm|tell|share|send|let me know (which|what|how))`)
	closes = regexp.MustCompile(`(?i)anything else|(any )?(other|further|more) (questions|help|assistance)`)
)

func (c conversation) continues(i int) bool {
	if c.messages[i-1].Role != chat.RoleAssistant {
		return true
	}
	const closingBytes = 300
	reply := c.said(i - 1)
	closing := reply[max(len(reply)-closingBytes, 0):]
	_, finished := outcome.Claim(reply)
	return !finished && asks.MatchString(closing) && !closes.MatchString(closing)
}

// work returns the answered calls of messages [start, end), but for those that only think or remember.
func (c conversation) work(start, end int) []chat.Exchange {
	return slices.DeleteFunc(chat.Exchanges(c.messages[start:end]), func(e chat.Exchange) bool {
		_, planning := outcome.PlanningCall(*e.Call)
		return e.Result == nil || planning || e.Call.Name == rememberTool || e.Call.Name == searchTool || e.Call.Name == "recall"
	})
}
