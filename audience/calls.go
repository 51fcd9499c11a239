package audience

import (
	"slices"

	"github.com/winnow/winnow/chat"
)

// A batch is the unanswered calls of one speaker's latest turn.
type batch struct {
	author string
	own    bool
	calls  []chat.ToolCall
	// closed says that results have begun, so the author's next message starts a new turn.
	closed bool
}

// openCalls tells whose call a result answers. Agents run at the same time and
// number their calls alike, so neither position nor id is enough by itself.
// The latest batch is last.
type openCalls []batch

// open notes the calls that m makes. Those of the author's last turn that
// still have no result never will.
func (o *openCalls) open(m chat.Message, author string, own bool) {
	calls := m.Calls()
	if last := len(*o) - 1; last >= 0 && (*o)[last].author == author && (*o)[last].own == own && !(*o)[last].closed {
		(*o)[last].calls = append((*o)[last].calls, calls...) // one turn, stored as several messages
		return
	}
	*o = slices.DeleteFunc(*o, func(b batch) bool { return len(b.calls) == 0 || b.author == author && b.own == own })
	*o = append(*o, batch{author: author, own: own, calls: calls})
}

// answer closes the call that result answers, and reports whether it was the
// agent's own. The result's sender decides, if it names a caller; otherwise the
// latest turn with a call that fits.
func (o openCalls) answer(result *chat.ToolResult, sender string) (own bool) {
	named := sender != "" && slices.ContainsFunc(o, func(b batch) bool { return b.author == sender })
	for _, fits := range []func(chat.ToolCall, *chat.ToolResult) bool{fitsExactly, fitsByID, fitsByName} {
		for i := range slices.Backward(o) {
			b := &o[i]
			at := slices.IndexFunc(b.calls, func(call chat.ToolCall) bool { return fits(call, result) })
			if at >= 0 && (!named || b.author == sender) {
				b.calls, b.closed = slices.Delete(b.calls, at, at+1), true
				return b.own
			}
		}
	}
	return false
}

func fitsExactly(call chat.ToolCall, result *chat.ToolResult) bool {
	return call.ID == result.ID && sameTool(call, result)
}

func fitsByID(call chat.ToolCall, result *chat.ToolResult) bool {
	return call.ID == result.ID && call.ID != ""
}

func fitsByName(call chat.ToolCall, result *chat.ToolResult) bool {
	return (call.ID == "" || result.ID == "") && sameTool(call, result)
}

func sameTool(call chat.ToolCall, result *chat.ToolResult) bool {
	return result.Name == "" || result.Name == call.Name
}
