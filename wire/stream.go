package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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
	switch field, _, _ := bytes.Cut(body, []byte(":")); {
	case bytes.HasPrefix(body, []byte("[")):
		root, _ := rawjson.Parse(body) // an array that is cut off has no events
		events = rawjson.Items(root)
	case slices.Contains([]string{"", "data", "event", "id", "retry"}, string(field)):
		events = serverSentEvents(body)
	default:
		return nil, errors.New("the body is neither JSON nor a stream of events")
	}
	for _, event := range events {
		if err := failure(event); err != nil {
			return nil, err
		}
	}
	return events, nil
}

// serverSentEvents leaves out the events whose data is not JSON, such as one that is cut off.
func serverSentEvents(body []byte) []gjson.Result {
	var events []gjson.Result
	var data []byte
	dispatch := func() {
		if string(data) == done {
			events = append(events, gjson.Result{Raw: done})
		} else if event, err := rawjson.Parse(data); err == nil {
			events = append(events, event)
		}
		data = data[:0]
	}
	for line := range bytes.Lines(body) {
		line = bytes.TrimSpace(line)
		more, isData := bytes.CutPrefix(line, []byte("data:"))
		// Data may span lines, but some servers leave out the blank line between events.
		if len(line) == 0 || isData && bytes.HasSuffix(data, []byte("}")) && json.Valid(data) {
			dispatch()
		}
		if isData {
			data = append(data, bytes.TrimSpace(more)...)
		}
	}
	dispatch()
	return events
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
