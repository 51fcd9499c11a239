package transcript

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/internal/rawjson"
	"github.com/winnow/winnow/wire"
)

// noPrompt opens a conversation whose log, like that of stream-json, lacks the prompt.
const noPrompt = `{"role":"user","content":"(The log does not hold the prompt.)"}`

// addThread adds the request body that holds a thread's messages.
func (r *reader) addThread(thread []*line, which string) error {
	model := ""
	for _, l := range thread {
		model = cmp.Or(l.message.Get("model").Str, model)
	}
	doc := new(document)
	doc.write("{")
	if model != "" {
		doc.write(`"model":` + rawjson.Quote(model) + ",")
	}
	doc.write(`"messages":[`)
	if thread[0].role != "user" {
		doc.write(noPrompt + ",")
	}
	for i, turn := range turnsOf(thread) {
		if i > 0 {
			doc.write(",")
		}
		writeTurn(doc, turn)
	}
	doc.write("]}")
	return r.add(wire.Anthropic, doc, which)
}

// turnsOf groups lines into the turns that were sent. A reply is logged as a line
// for each block, and its calls' results may come between those.
func turnsOf(thread []*line) [][]*line {
	var turns [][]*line
	for _, l := range thread {
		last := len(turns) - 1
		switch {
		case last >= 0 && turns[last][0].role == l.role && (l.role == "assistant" || answers(turns[last][0]) && answers(l)):
			turns[last] = append(turns[last], l)
		case last >= 1 && l.replyID() != "" && l.replyID() == turns[last-1][len(turns[last-1])-1].replyID():
			turns[last-1] = append(turns[last-1], l)
		case last >= 1 && answers(l) && answers(turns[last-1][0]) && turns[last][0].role == "user":
			turns[last-1] = append(turns[last-1], l) // a note came between two results
		default:
			turns = append(turns, []*line{l})
		}
	}
	return turns
}

func answers(l *line) bool {
	return slices.ContainsFunc(l.blocks(), func(block gjson.Result) bool { return block.Get("type").Str == "tool_result" })
}

func writeTurn(doc *document, turn []*line) {
	doc.write(`{"role":` + rawjson.Quote(turn[0].role) + `,"content":`)
	if content := rawjson.Fields(turn[0].message).Get("content"); len(turn) == 1 && content.Exists() {
		doc.copy(content)
	} else {
		var blocks []gjson.Result
		for _, l := range turn {
			if text := l.message.Get("content"); text.Str != "" {
				blocks = append(blocks, gjson.Result{Raw: `{"type":"text","text":` + text.Raw + "}", Index: l.Index})
			}
			blocks = append(blocks, l.blocks()...)
		}
		doc.copyArray(blocks)
	}
	doc.write("}")
}
