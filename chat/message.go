package chat

import (
	"slices"
	"strings"
)

// Role is the side of the conversation that a message belongs to.
type Role string

// The roles. Tool results always have RoleTool, also for providers that carry
// them in the user role.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// SenderKind says what sort of party wrote a message.
type SenderKind string

// The kinds of sender. The zero value means that the role says it all.
const (
	SenderHuman  SenderKind = "human"
	SenderAgent  SenderKind = "agent"
	SenderWorld  SenderKind = "world"  // the environment that all agents share
	SenderNotice SenderKind = "notice" // housekeeping, which nobody said
)

// Sender is who wrote a message, where the role alone does not tell.
type Sender struct {
	Name string     `json:"name,omitempty"`
	Kind SenderKind `json:"kind,omitempty"`
}

// A Message is one entry of a history. A message with RoleTool holds one or
// more tool results and nothing else.
type Message struct {
	Role   Role   `json:"role"`
	Parts  []Part `json:"parts,omitempty"`
	Sender Sender `json:"sender,omitzero"`

	// ID is the application's name for the message, if it has one.
	ID string `json:"id,omitempty"`
	// ChatID names the chat that the message was sent to, in a history that mixes several.
	ChatID string `json:"chat_id,omitempty"`
	// Native holds the message's fields that this type has no place for.
	Native Native `json:"native,omitzero"`

	// Source lets an adapter find the native message that this one came from.
	// Adapters number from 1. Hooks copy it along with the message, and leave
	// it 0 in messages of their own.
	Source int `json:"-"`
}

// System returns a system message.
func System(text string) Message { return Message{Role: RoleSystem, Parts: []Part{Text(text)}} }

// User returns a user message.
func User(text string) Message { return Message{Role: RoleUser, Parts: []Part{Text(text)}} }

// Assistant returns an assistant message that says text, unless that is empty,
// and then makes the calls.
func Assistant(text string, calls ...ToolCall) Message {
	m := Message{Role: RoleAssistant}
	if text != "" {
		m.Parts = append(m.Parts, Text(text))
	}
	for _, call := range calls {
		m.Parts = append(m.Parts, Part{Kind: KindCall, Call: &call})
	}
	return m
}

// Result returns the tool message that answers call with output.
func Result(call ToolCall, output string) Message {
	result := &ToolResult{ID: call.ID, Name: call.Name}
	if output != "" {
		result.Content = []Part{Text(output)}
	}
	return Message{Role: RoleTool, Parts: []Part{{Kind: KindResult, Result: result}}}
}

// ErrorResult returns the tool message that says that call failed with err.
func ErrorResult(call ToolCall, err error) Message {
	m := Result(call, err.Error())
	m.Parts[0].Result.IsError = true
	return m
}

// Text joins the message's text parts and the text of its tool results, with
// a newline between them. It leaves out reasoning and injected parts.
func (m Message) Text() string { return joinText(m.Parts) }

// Calls returns the tool calls that the message makes.
func (m Message) Calls() []ToolCall {
	var calls []ToolCall
	for _, p := range m.Parts {
		if p.Kind == KindCall && p.Call != nil {
			calls = append(calls, *p.Call)
		}
	}
	return calls
}

// Equal reports whether m and o are the same in everything but Source. It is
// cheap for a message and its copy.
func (m Message) Equal(o Message) bool {
	return m.Role == o.Role && m.Sender == o.Sender && m.ID == o.ID && m.ChatID == o.ChatID &&
		m.Native.equal(o.Native) && equalParts(m.Parts, o.Parts)
}

func equalParts(a, b []Part) bool {
	if len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] {
		return true
	}
	return slices.EqualFunc(a, b, Part.Equal)
}

func joinText(parts []Part) string {
	texts := make([]string, 0, 4)
	for i := range parts {
		switch p := &parts[i]; {
		case p.Injected:
		case p.Kind == KindText:
			texts = append(texts, p.Text)
		case p.Kind == KindResult && p.Result != nil:
			texts = append(texts, p.Result.Text())
		}
	}
	return strings.Join(texts, "\n")
}
