package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/rawjson"
)

// A Body is a decoded request that remembers how it was written, so that a view
// of it can be encoded with the same bytes. It is safe for concurrent use.
type Body struct {
	format  Format
	request *chat.Request
	turns   []turn   // for each message, the turn that it opens, if any
	tools   []string // for each tool, its JSON
}

// A turn is JSON that decoded to one or more messages in a row.
type turn struct {
	raw      string
	messages int
}

// bareArray is the Native of a request that was only its messages.
const bareArray = "[]"

// Parse decodes a request body, as [Format.DecodeRequest] does.
func (f Format) Parse(body []byte) (*Body, error) {
	api, err := f.dialect()
	if err != nil {
		return nil, err
	}
	root, err := rawjson.Parse(body)
	if err != nil {
		return nil, fmt.Errorf("%s request: %w", f, err)
	}
	d := &decoder{format: f, root: root}
	fields := rawjson.Object{{Key: api.listKey(), Value: root}}
	if !root.IsArray() {
		fields = d.object(root)
	}
	b := &Body{format: f, request: new(chat.Request)}
	api.decodeRequest(d, &fields, b)
	if d.err != nil {
		return nil, fmt.Errorf("%s request: %w", f, d.err)
	}
	if b.request.Native = d.mark(fields); root.IsArray() {
		b.request.Native.JSON = []byte(bareArray)
	}
	return b, nil
}

// Request returns the decoded request, which must not be changed: pass it to
// hooks, or use [chat.Request.Derive].
func (b *Body) Request() *chat.Request { return b.request }

// Encode returns the body for view, as [Format.EncodeRequest] does. Messages and
// tools that are as they were decoded keep their bytes.
func (b *Body) Encode(view *chat.Request) ([]byte, error) {
	api, err := b.format.dialect()
	if err != nil {
		return nil, err
	}
	if view == nil {
		return nil, errors.New("the request is nil")
	}
	e := &encoder{format: b.format, source: b, converted: view.Native.Format != string(b.format)}
	fields := e.rest(view.Native)
	api.encodeRequest(e, &fields, withDocuments(view))
	if e.err != nil {
		return nil, fmt.Errorf("%s request: %w", b.format, e.err)
	}
	fields = slices.DeleteFunc(fields, func(f rawjson.Field) bool { return f.Value.Raw == placeholder })
	if len(fields) == 1 && string(view.Native.JSON) == bareArray {
		return []byte(fields[0].Value.Raw), nil
	}
	return []byte(fields.String()), nil
}

// withDocuments returns req with its documents in a user message that opens the
// conversation, since no format has a place for them beside it.
func withDocuments(req *chat.Request) *chat.Request {
	if len(req.Documents) == 0 {
		return req
	}
	at := 0
	for at < len(req.Messages) && req.Messages[at].Role == chat.RoleSystem {
		at++
	}
	return req.Derive(slices.Insert(slices.Clone(req.Messages), at, chat.Message{Role: chat.RoleUser, Parts: req.Documents}))
}

// addTurn appends the messages that raw decoded to. With an empty raw, they are
// always encoded afresh.
func (b *Body) addTurn(raw string, messages ...chat.Message) {
	for i, m := range messages {
		m.Source = len(b.request.Messages) + 1
		b.request.Messages, b.turns = append(b.request.Messages, m), append(b.turns, turn{})
		if i == 0 && raw != "" {
			b.turns[m.Source-1] = turn{raw, len(messages)}
		}
	}
}

func (b *Body) addTool(raw string, tool chat.Tool) {
	b.request.Tools, b.tools = append(b.request.Tools, tool), append(b.tools, raw)
}

// message returns the message with the given Source, or the zero Message.
func (b *Body) message(source int) chat.Message {
	if source < 1 || source > len(b.request.Messages) {
		return chat.Message{}
	}
	return b.request.Messages[source-1]
}

// turnOf returns the JSON that decoded to exactly these messages, or "".
func (b *Body) turnOf(messages []chat.Message) string {
	at := messages[0].Source - 1
	if at < 0 || at >= len(b.turns) ||
		!slices.EqualFunc(messages, b.request.Messages[at:at+b.turns[at].messages], chat.Message.Equal) {
		return ""
	}
	return b.turns[at].raw
}

// toolOf returns the JSON that decoded to exactly this tool, or "".
func (b *Body) toolOf(tool chat.Tool) string {
	for i, t := range b.request.Tools {
		if t.Name == tool.Name && t.Description == tool.Description && bytes.Equal(t.Parameters, tool.Parameters) &&
			t.Native.Format == tool.Native.Format && bytes.Equal(t.Native.JSON, tool.Native.JSON) {
			return b.tools[i]
		}
	}
	return ""
}
