// Package transcript reads recorded conversations, in whichever format they were
// saved: request bodies, arrays of messages, one message a line, and the logs of
// Claude Code.
package transcript

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/rawjson"
	"github.com/winnow/winnow/internal/textfile"
	"github.com/winnow/winnow/wire"
)

// A Transcript is what one file holds.
type Transcript struct {
	// Conversations has at least one entry, and the main one comes first.
	Conversations []Conversation
	// Warnings say what was wrong, and was read past. Each names its file.
	Warnings []string
}

// A Conversation is one history, with its model and tools.
type Conversation struct {
	// Name is the file's name, and says which conversation this is if it is not the first.
	Name string
	// Format is the format of the requests: Anthropic for a Claude Code log.
	Format wire.Format
	// Request holds at least one message.
	Request *chat.Request

	body *wire.Body
}

// Encode returns view, a request derived from c.Request, as one line of JSON in
// c's format, with no newline at its end.
func (c Conversation) Encode(view *chat.Request) ([]byte, error) {
	body, err := c.body.Encode(view)
	if err != nil {
		return nil, err
	}
	return []byte(rawjson.Plain(string(body))), nil
}

// Read returns the conversations in data, the content of the named file. Its
// error is a [*textfile.Error].
func Read(name string, data []byte) (*Transcript, error) {
	file, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(file)
	if err != nil {
		return nil, err
	}
	r := &reader{file: file}
	switch {
	case slices.ContainsFunc(entries, isLogMessage):
		err = r.readLog(entries)
	case slices.ContainsFunc(entries, isBody):
		err = r.readBodies(entries)
	default:
		err = r.readMessages(entries)
	}
	if err != nil {
		return nil, err
	}
	return &Transcript{Conversations: r.conversations, Warnings: file.Warnings}, nil
}

// entriesOf returns the file's values, or the items of its one array. The Index
// of each, and of all inside it, is an offset into the file's text.
func entriesOf(file *textfile.File) ([]gjson.Result, error) {
	values, err := file.Values()
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return nil, &textfile.Error{Name: file.Name, Err: errors.New("the file is empty")}
	}
	entries := make([]gjson.Result, len(values))
	for i, v := range values {
		entries[i] = gjson.ParseBytes(v.JSON)
		entries[i].Index = v.Offset
	}
	if len(entries) == 1 && entries[0].IsArray() {
		if entries = rawjson.Items(entries[0]); len(entries) == 0 {
			return nil, file.ErrorAt(values[0].Offset, chat.ErrNoMessages)
		}
	}
	return entries, nil
}

type reader struct {
	file          *textfile.File
	conversations []Conversation
}

func (r *reader) errorAt(v gjson.Result, format string, args ...any) error {
	return r.file.ErrorAt(v.Index, fmt.Errorf(format, args...))
}

func (r *reader) warnAt(v gjson.Result, format string, args ...any) {
	r.file.Warnings = append(r.file.Warnings, r.errorAt(v, format, args...).Error())
}

// add decodes doc as the next conversation. If that is not the first, which says how it differs.
func (r *reader) add(format wire.Format, doc *document, which string) error {
	body, err := format.Parse(doc.text)
	if err != nil {
		return r.file.ErrorAt(doc.locate(err), err)
	}
	if len(body.Request().Messages) == 0 {
		return r.file.ErrorAt(doc.locate(nil), chat.ErrNoMessages)
	}
	name := r.file.Name
	if len(r.conversations) > 0 {
		name += " (" + which + ")"
	}
	r.conversations = append(r.conversations, Conversation{Name: name, Format: format, Request: body.Request(), body: body})
	return nil
}
