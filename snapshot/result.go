package snapshot

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/outcome"
)

// A verdict is what a result says of its call.
type verdict int

const (
	unanswered verdict = iota
	answered           // it says neither that the call failed nor that it worked
	failed
	confirmed
)

// How many bytes quote a result. An error's wording is worth more than a receipt's.
const (
	maxResult = 100
	maxError  = 180
)

var (
	receiptWords = words(`ok done success successful successfully succeeded created updated edited modified wrote written saved
		replaced applied inserted added deleted removed moved renamed sent posted booked cancelled canceled merged pushed
		committed deployed uploaded published submitted installed confirmed completed scheduled transferred refunded`)
	doubtWords = words("no not nothing never cannot couldn t pending queued awaiting waiting will would if unchanged")
)

// judge returns what result says of c, and the words in which it says so.
func judge(c *call, result *chat.ToolResult) (verdict, string) {
	if result == nil {
		return unanswered, ""
	}
	text, _ := outcome.Unwrap(result.Text())
	first := outcome.FirstLine(head(text, maxText))
	evidence := result
	if !result.IsError && !isJSON(first) && (c.effect == reads || c.effect == looks || c.effect == writes && isReceipt(first)) {
		// The rest is a file's content, and a failure in a log is not this call's.
		evidence = &chat.ToolResult{Content: []chat.Part{chat.Text(first)}}
	}
	if line, ok := outcome.ResultFailure(evidence); ok {
		return failed, brief(line, maxError)
	}
	switch c.effect {
	case reads, plans:
		return answered, ""
	case looks:
		return answered, gist(text)
	case writes:
		if isReceipt(first) || isRecord(text) {
			return confirmed, ""
		}
	}
	if line, ok := outcome.Success(text); ok {
		return confirmed, brief(line, maxResult)
	}
	switch {
	case isJSON(first):
		if c.effect == changes && isRecord(text) || gjson.Get(text, "success").Bool() || gjson.Get(text, "ok").Bool() {
			return confirmed, identify(text, c.input)
		}
	case c.effect == changes && isReceipt(first), c.effect == acts && first == strings.TrimSpace(text) && isReceipt(first):
		// A click may answer with a page, whose title is no receipt.
		return confirmed, brief(first, maxResult)
	}
	return answered, gist(text)
}

func isJSON(line string) bool { return strings.HasPrefix(line, "{") }

// isReceipt reports whether line says that something was done, and not that it wasn't.
func isReceipt(line string) bool {
	said := false
	for word := range strings.FieldsSeq(strings.ToLower(line)) {
		word = strings.Trim(word, `.,:;!"()`)
		if doubtWords[word] || strings.HasSuffix(word, "n't") {
			return false
		}
		said = said || receiptWords[word]
		if said && strings.HasSuffix(line, ":") || word == "here's" { // what follows is commentary
			break
		}
	}
	return said
}

// isRecord reports whether text is the JSON object that an API returns for
// what it has changed, and does not say that the change is yet to happen.
func isRecord(text string) bool {
	record := gjson.Parse(text)
	if !record.IsObject() || len(record.Raw) <= len("{}") {
		return false
	}
	status := strings.ToLower(cmp.Or(record.Get("status").Str, record.Get("state").Str))
	return !containsAny(status, "pending", "queued", "running", "progress", "processing", "await", "require", "declined", "rejected", "denied")
}

// identify quotes a record's status, and its id unless the call's input has that already.
func identify(text, input string) string {
	var id, status string
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		switch name := outcome.NameWords(key.Str); {
		case value.IsObject() || value.IsArray() || value.String() == "" || len(name) == 0:
		case key.Str == "status" || key.Str == "state":
			status = key.Str + "=" + value.String()
		case id == "" && idKeys[name[len(name)-1]]:
			id = key.Str + "=" + value.String()
		}
		return true
	})
	if strings.Contains(input+" ", id+" ") {
		id = ""
	}
	return brief(id+" "+status, maxResult)
}

// gist quotes a result that is short enough to quote whole. The first line of
// a long one says too little to be worth its tokens.
func gist(text string) string {
	if len(text) > maxResult {
		return ""
	}
	return brief(outcome.StripColour(text), maxResult)
}
