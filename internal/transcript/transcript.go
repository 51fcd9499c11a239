// Package transcript reads recorded conversations, in whichever format they were saved.
package transcript

import (
	"bytes"
	"encoding/json"
	"errors"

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
	var line bytes.Buffer
	err = json.Compact(&line, body)
	return line.Bytes(), err
}

// Read returns the conversations in data, the content of the named file. Its
// error is a [*textfile.Error].
func Read(name string, data []byte) (*Transcript, error) {
	file, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	values, err := file.Values()
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return nil, &textfile.Error{Name: name, Err: errors.New("the file is empty")}
	}
	t := &Transcript{Warnings: file.Warnings}
	for _, v := range values {
		body, err := wire.OpenAI.Parse(v.JSON)
		if fault, ok := errors.AsType[*rawjson.Error](err); ok {
			return nil, file.ErrorAt(v.Offset+fault.Offset, err)
		}
		if len(body.Request().Messages) == 0 {
			return nil, file.ErrorAt(v.Offset, chat.ErrNoMessages)
		}
		t.Conversations = append(t.Conversations, Conversation{Name: name, Format: wire.OpenAI, Request: body.Request(), body: body})
	}
	return t, nil
}
