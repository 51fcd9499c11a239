package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/internal/rawjson"
)

// ErrIncomplete is the error for a streamed response that stops before the reply has ended.
var ErrIncomplete = errors.New("the stream ends before the reply does")

// done is the last event of an OpenAI stream, and is not JSON.
const done = "[DONE]"

// reply returns the response in body as one JSON object, assembled from its
// events if it was streamed.
func reply(api dialect, body []byte) (gjson.Result, error) {
	body = bytes.TrimLeft(body, "\uFEFF \t\r\n")
	if !bytes.HasPrefix(body, []byte("{")) {
		events, err := eventsOf(body)
		if err != nil {
			return gjson.Result{}, err
		}
		whole, complete := api.assemble(events)
		if !complete {
			return gjson.Result{}, ErrIncomplete
		}
		body = []byte(whole)
	}
	root, err := rawjson.Parse(body)
	return root, cmp.Or(err, failure(root))
}

// eventsOf returns the data of a stream's events. A stream is server-sent
// events, or a JSON array.
func eventsOf(body []byte) ([]gjson.Result, error) {
	var events []gjson.Result
	if bytes.HasPrefix(body, []byte("[")) {
		root, err := rawjson.Parse(body)
		if err != nil {
			return nil, ErrIncomplete
		}
		events = rawjson.Items(root)
	}
	var data []byte
	for line := range bytes.Lines(body) {
		line = bytes.TrimSpace(line)
		if more, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, bytes.TrimSpace(more)...)
		} else if len(line) == 0 {
			data = data[:0]
		}
		// Data may span lines, and the blank line after the last may not have been read.
		if string(data) == done {
			events, data = append(events, gjson.Result{Raw: done}), data[:0]
		} else if event, err := rawjson.Parse(data); len(data) > 0 && err == nil {
			events, data = append(events, event), data[:0]
		}
	}
	for _, event := range events {
		if err := failure(event); err != nil {
			return nil, err
		}
	}
	return events, nil
}

// failure returns the error that a provider reports in v, if it does.
func failure(v gjson.Result) error {
	switch e := v.Get("error"); {
	case e.IsObject(), e.Str != "":
		return fmt.Errorf("the provider reports an error: %s", cmp.Or(e.Get("message").Str, e.Str, e.Raw))
	case v.Get("type").Str == "error":
		return fmt.Errorf("the provider reports an error: %s", v.Get("message").Str)
	}
	return nil
}

// A growing is a JSON object whose string fields arrive in pieces.
type growing struct {
	fields rawjson.Object
	texts  map[string]*strings.Builder
}

// add appends text to the key's string, which starts as whatever fields holds.
func (g *growing) add(key, text string) {
	if text == "" {
		return
	}
	if g.texts[key] == nil {
		if g.texts == nil {
			g.texts = map[string]*strings.Builder{}
		}
		g.texts[key] = new(strings.Builder)
		g.texts[key].WriteString(g.fields.Get(key).Str)
		g.fields.Default(key, `""`)
	}
	g.texts[key].WriteString(text)
}

func (g *growing) object() rawjson.Object {
	for key, text := range g.texts {
		g.fields.SetString(key, text.String())
	}
	return g.fields
}

// overlay sets in o those fields of v that say something.
func overlay(o *rawjson.Object, v gjson.Result) {
	for _, f := range rawjson.Fields(v) {
		if f.Value.Type != gjson.Null && f.Value.Raw != `""` {
			o.Set(f.Key, f.Value.Raw)
		}
	}
}
