package chat

import (
	"slices"
	"strconv"
	"strings"
)

// maxIDLength is OpenAI's limit, the tightest of any provider.
const maxIDLength = 40

// PortableIDs returns messages with tool-call ids that every provider accepts:
// unique, not empty, at most 40 characters, and made of letters, digits, "_"
// and "-". Ids that already qualify stay. A new id depends only on the messages
// before it, so a growing history keeps its prefix. The input is not changed.
func PortableIDs(messages []Message) []Message {
	exchanges := Exchanges(messages)
	out, copied := messages, false
	used := make(map[string]bool, len(exchanges))
	for n, e := range exchanges {
		id := e.Call.ID
		for try := n; used[id] || !portable(id); try++ {
			id = "call_" + strconv.Itoa(try)
		}
		used[id] = true
		if id == e.Call.ID && (e.Result == nil || id == e.Result.ID) {
			continue
		}
		if !copied {
			out, copied = slices.Clone(messages), true
		}
		rename(&out[e.CallAt], e, id)
		if e.Result != nil {
			rename(&out[e.ResultAt], e, id)
		}
	}
	return out
}

func portable(id string) bool {
	return id != "" && len(id) <= maxIDLength && !strings.ContainsFunc(id, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// rename gives id to the half of e that m holds.
func rename(m *Message, e Exchange, id string) {
	m.Parts = slices.Clone(m.Parts)
	for i := range m.Parts {
		switch p := &m.Parts[i]; {
		case p.Call == e.Call:
			call := *p.Call
			call.ID, p.Call = id, &call
			return
		case p.Result != nil && p.Result == e.Result:
			result := *p.Result
			result.ID, p.Result = id, &result
			return
		}
	}
}
