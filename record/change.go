package record

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
	"weak"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/store"
)

// A change is one entry of a conversation's log, stored as JSON.
type change struct {
	Time  time.Time `json:"time"`
	Agent string    `json:"agent,omitempty"`
	// System is a new system prompt, which takes the next number, from 1.
	System []chat.Message `json:"system,omitempty"`
	Edits  []edit         `json:"messages,omitempty"`
	// Count is the number of messages that the conversation has afterwards.
	Count int `json:"count"`
	// Last and Prompt are the history that was saved, and Heads move to it.
	Last   ID       `json:"last,omitempty"`
	Prompt int      `json:"prompt,omitempty"`
	Heads  []string `json:"heads,omitempty"`

	request weak.Pointer[chat.Request] // the one about to be sent, if that is what is saved
}

// An edit adds a message or, if its ID is taken, gives that message a new form.
type edit struct {
	ID     ID   `json:"id"`
	Parent ID   `json:"parent,omitempty"`
	Reply  bool `json:"reply,omitempty"`
	// Like names a message with the same content, and then stands in for Message.
	// With Shared, it names the one from which Message takes the rest of its text.
	Like    ID            `json:"like,omitempty"`
	Shared  []share       `json:"shared,omitempty"`
	Message *chat.Message `json:"message,omitempty"`
}

func (c *change) empty() bool { return len(c.Edits) == 0 && len(c.Heads) == 0 }

func encode(c *change) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false) // it would rewrite native JSON
	if err := enc.Encode(mapper{escapeText, escapeJSON}.change(*c)); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

func decode(entry store.Entry) (*change, error) {
	var c change
	if err := json.Unmarshal(entry.Value, &c); err != nil {
		return nil, fmt.Errorf("entry %d is damaged: %w", entry.Seq, err)
	}
	if bytes.Contains(entry.Value, []byte(quotedMark)) {
		c = mapper{unescapeText, unescapeJSON}.change(c)
	}
	return &c, nil
}

// JSON would replace invalid UTF-8, and respace or refuse native JSON. Such a
// value is stored as a string of mark and then its bytes in base64.
const (
	mark       = "\x00"
	quotedMark = `"\u0000`
)

func escapeText(s string) string {
	if utf8.ValidString(s) && !strings.HasPrefix(s, mark) {
		return s
	}
	return mark + base64.StdEncoding.EncodeToString([]byte(s))
}

func unescapeText(s string) string {
	if encoded, ok := strings.CutPrefix(s, mark); ok {
		if raw, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return string(raw)
		}
	}
	return s
}

func escapeJSON(raw []byte) []byte {
	// maxBrackets keeps the whole change far from the depth that package json refuses.
	const maxBrackets = 1000
	var compact bytes.Buffer
	if json.Compact(&compact, raw) == nil && compact.Len() == len(raw) && utf8.Valid(raw) &&
		!bytes.HasPrefix(raw, []byte(quotedMark)) && bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) < maxBrackets {
		return raw
	}
	return append(base64.StdEncoding.AppendEncode([]byte(quotedMark), raw), '"')
}

func unescapeJSON(raw []byte) []byte {
	if encoded, ok := bytes.CutPrefix(raw, []byte(quotedMark)); ok {
		if decoded, err := base64.StdEncoding.AppendDecode(nil, encoded[:len(encoded)-1]); err == nil {
			return decoded
		}
	}
	return raw
}

// A mapper makes deep copies, and passes each string and each piece of native JSON through a function.
type mapper struct {
	text func(string) string
	json func([]byte) []byte
}

// clone returns a message that shares only its strings with m, since frameworks change messages in place.
func clone(m chat.Message) chat.Message {
	return mapper{func(s string) string { return s }, bytes.Clone}.message(m)
}

func cloneAll(messages []chat.Message) []chat.Message { return mapAll(messages, clone) }

func mapAll[T any](in []T, f func(T) T) []T {
	if len(in) == 0 {
		return nil
	}
	out := slices.Clone(in)
	for i := range out {
		out[i] = f(out[i])
	}
	return out
}

func (f mapper) change(c change) change {
	c.Agent, c.Heads, c.System = f.text(c.Agent), mapAll(c.Heads, f.text), mapAll(c.System, f.message)
	c.Edits = mapAll(c.Edits, func(e edit) edit {
		if e.Message != nil {
			e.Message = new(f.message(*e.Message))
		}
		return e
	})
	return c
}

func (f mapper) message(m chat.Message) chat.Message {
	f.each(&m.ID, &m.ChatID, &m.Sender.Name, (*string)(&m.Sender.Kind), (*string)(&m.Role))
	m.Parts, m.Native, m.Source = mapAll(m.Parts, f.part), f.native(m.Native), 0
	return m
}

func (f mapper) part(p chat.Part) chat.Part {
	f.each((*string)(&p.Kind), &p.Text, &p.Signature, &p.Link, &p.Cache)
	p.Native = f.native(p.Native)
	if p.Media != nil {
		p.Media = new(*p.Media)
		f.each(&p.Media.Type, &p.Media.Data, &p.Media.URL)
	}
	if p.Call != nil {
		p.Call = new(*p.Call)
		f.each(&p.Call.ID, &p.Call.Name, &p.Call.Arguments)
	}
	if p.Result != nil {
		p.Result = new(*p.Result)
		f.each(&p.Result.ID, &p.Result.Name)
		p.Result.Content = mapAll(p.Result.Content, f.part)
	}
	return p
}

func (f mapper) native(n chat.Native) chat.Native {
	if n.Format == "" && len(n.JSON) == 0 {
		return chat.Native{}
	}
	return chat.Native{Format: f.text(n.Format), JSON: f.json(n.JSON)}
}

func (f mapper) each(fields ...*string) {
	for _, s := range fields {
		*s = f.text(*s)
	}
}
