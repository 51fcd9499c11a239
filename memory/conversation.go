package memory

import (
	"regexp"
	"slices"
	"strconv"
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
	if m.Role == chat.RoleUser {
		if _, observation := outcome.Unwrap(text); observation {
			return ""
		}
		text, _, _ = strings.Cut(text, preamble) // an attachment that came back without its mark
	}
	return strings.TrimSpace(text)
}

// human reports whether message i is something that a person said.
func (c conversation) human(i int) bool {
	t := Turn{Role: c.messages[i].Role, Sender: c.messages[i].Sender}
	return t.human() && c.said(i) != ""
}

// turnID identifies the turn of message i by its words and the end of the turn
// before. That tells one "yes" from another, and stays the same when the
// caller trims the history, leaves out tool rounds, or names the senders later.
func (c conversation) turnID(i int) string { return newID("turn", c.session, c.before(i), c.said(i)) }

// runID identifies a run by its first call, which is in message i, and the turn that led to it.
func (c conversation) runID(i int, call *chat.ToolCall) string {
	i = max(c.lastHuman(i), 0)
	return newID("run", c.session, c.before(i), c.said(i), call.Name, call.Arguments)
}

// attachmentID is like turnID. It reads only the ends of a long message, since
// every call derives it for every message.
func (c conversation) attachmentID(i int, agent string) string {
	const endBytes = 1000
	text := c.said(i)
	if len(text) > 2*endBytes {
		text = text[:endBytes] + strconv.Itoa(len(text)) + text[len(text)-endBytes:]
	}
	return newID("attachment", c.session, c.before(i), text, agent)
}

// before returns the end of the turn before message i. Words beside a tool call
// do not count, since some frameworks later leave tool rounds out of the history.
func (c conversation) before(i int) string {
	const contextBytes = 200
	var text string
	for i--; i >= 0 && text == ""; i-- {
		if !slices.ContainsFunc(c.messages[i].Parts, func(p chat.Part) bool { return p.Kind == chat.KindCall }) {
			text = c.said(i)
		}
	}
	return text[max(len(text)-contextBytes, 0):]
}

// lastHuman returns the index of the last thing that a person said before end, or -1.
func (c conversation) lastHuman(end int) int {
	for end--; end >= 0 && !c.human(end); {
		end--
	}
	return end
}

// runStart returns the index of the request that the messages before end serve.
// What a person says in answer to a question, or in the midst of tool calls,
// carries the same request on, unless the talk goes on for long without a call.
func (c conversation) runStart(end int) int {
	const maxTalk = 8 // turns of the person's
	start := c.lastHuman(end)
	for talk := 1; start > 0 && talk < maxTalk && c.continues(start); talk++ {
		previous := c.lastHuman(start)
		if slices.ContainsFunc(c.messages[previous+1:start], func(m chat.Message) bool { return m.Role == chat.RoleTool }) {
			talk = 0
		}
		start = previous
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
