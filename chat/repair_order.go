package chat

import (
	"cmp"
	"errors"
	"slices"

	"github.com/winnow/winnow/internal/fence"
)

// RepairOrder mends the sequence of messages that are each sound:
//
//   - a message with no parts is removed;
//   - a history that does not open with a user message gets a notice that does;
//   - results that came late move up behind their calls;
//   - a call without a result gets an error result that says so;
//   - a result without a call becomes a notice that quotes it as data.
//
// For each message returned, from holds its index in messages, or -1 if it is
// new. If nothing is wrong, RepairOrder returns messages itself, nil and nil.
func RepairOrder(messages []Message) (repaired []Message, from []int, problems []Problem) {
	if inOrder(messages) {
		return messages, nil, nil
	}
	var o orderer
	for i, m := range messages {
		o.take(m, i)
	}
	o.closeBatch()
	o.open(len(messages) - 1)
	return o.out, o.from, o.problems
}

// inOrder is the check that every model call pays for, so it copies nothing.
func inOrder(messages []Message) bool {
	batch := make([]Exchange, 0, 8)
	open, opened := 0, len(messages) == 0
	for i := range messages {
		m := &messages[i]
		results := 0
		for j := range m.Parts {
			if p := &m.Parts[j]; p.Kind == KindResult {
				if p.Result == nil || answer(batch, p.Result, i) < 0 {
					return false
				}
				results++
			}
		}
		if m.Role == RoleTool {
			if open -= results; results == 0 || results < len(m.Parts) {
				return false
			}
			continue
		}
		opened = opened || m.Role == RoleUser
		if open > 0 || len(m.Parts) == 0 || m.Role == RoleAssistant && !opened {
			return false
		}
		batch = appendCalls(batch[:0], m, i)
		open = len(batch)
	}
	return open == 0 && opened
}

var errNoResult = errors.New("no result was recorded for this call")

type orderer struct {
	out      []Message
	from     []int
	problems []Problem

	opened  bool
	batch   []Exchange // the calls of the latest assistant message
	waiting []placed   // messages that came while one of them had no result
}

type placed struct {
	Message
	at int
}

func (o *orderer) note(at int, what string) { o.problems = append(o.problems, Problem{at, what}) }

func (o *orderer) emit(m Message, at int) {
	o.opened = o.opened || m.Role == RoleUser
	o.out, o.from = append(o.out, m), append(o.from, at)
}

func (o *orderer) pending() bool {
	return slices.ContainsFunc(o.batch, func(e Exchange) bool { return e.Result == nil })
}

func (o *orderer) take(m Message, at int) {
	if len(m.Parts) == 0 {
		o.note(at, "empty message")
		return
	}
	var results, orphans, rest []Part
	for _, p := range m.Parts {
		switch {
		case p.Kind != KindResult:
			rest = append(rest, p)
		case p.Result == nil:
			o.note(at, "empty part")
		case answer(o.batch, p.Result, at) >= 0:
			results = append(results, p)
		default:
			orphans = append(orphans, p)
		}
	}
	if len(results) > 0 {
		if m.Role != RoleTool {
			o.note(at, "tool result outside a tool message")
		}
		if len(o.waiting) > 0 {
			o.note(at, "tool result apart from its call")
		}
		o.emit(withParts(m, RoleTool, results), at)
	}
	for _, p := range orphans {
		o.note(at, "tool result without its call")
		o.waiting = append(o.waiting, placed{quoteResult(p.Result), at})
	}
	switch {
	case len(rest) == 0:
	case m.Role == RoleAssistant:
		o.takeAssistant(withParts(m, m.Role, rest), at)
	case m.Role == RoleTool:
		o.note(at, "tool message with content outside a result")
		o.waiting = append(o.waiting, placed{quoteResult(&ToolResult{Content: rest}), at})
	default:
		o.waiting = append(o.waiting, placed{withParts(m, m.Role, rest), at})
	}
	if !o.pending() {
		o.flush()
	}
}

func (o *orderer) takeAssistant(m Message, at int) {
	if last := len(o.out) - 1; o.pending() && len(o.waiting) == 0 && o.out[last].Role == RoleAssistant {
		o.note(at, "one batch of tool calls in several messages")
		o.out[last].Parts = slices.Concat(o.out[last].Parts, m.Parts)
	} else {
		o.closeBatch()
		o.open(at)
		o.emit(m, at)
	}
	o.batch = appendCalls(o.batch, &m, at)
}

// open puts a user message first, if there is none yet.
func (o *orderer) open(at int) {
	if !o.opened {
		o.note(at, "no user message opens the conversation")
		opener := User("(The conversation starts here.)")
		opener.Sender.Kind = SenderNotice
		o.emit(opener, -1)
	}
}

func (o *orderer) closeBatch() {
	for _, e := range o.batch {
		if e.Result == nil {
			o.note(e.CallAt, "tool call without its result")
			o.emit(ErrorResult(*e.Call, errNoResult), -1)
		}
	}
	o.batch = nil
	o.flush()
}

func (o *orderer) flush() {
	for _, w := range o.waiting {
		o.emit(w.Message, w.at)
	}
	o.waiting = nil
}

func withParts(m Message, role Role, parts []Part) Message {
	if role != m.Role {
		m.Role, m.Native, m.Source = role, Native{}, 0
	}
	m.Parts = parts
	return m
}

// quoteResult turns a result into a notice whose sender is the tool.
func quoteResult(r *ToolResult) Message {
	name := cmp.Or(r.Name, "tool")
	m := User("Output of a tool call that is missing from the history:\n" + fence.Wrap(name+" output", r.Text()))
	m.Sender = Sender{Name: name, Kind: SenderNotice}
	for _, p := range r.Content {
		if p.Kind == KindMedia {
			m.Parts = append(m.Parts, p)
		}
	}
	return m
}
