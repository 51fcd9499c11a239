package chat

import "slices"

// A Round is the messages [Start, End) of a history: one system or user
// message, or an assistant message with all its tool results. Providers reject
// half a round, so a round is kept or removed whole.
type Round struct{ Start, End int }

// Rounds divides messages into rounds. An assistant message joins the round
// before it if that one ends with an assistant message too, or shares a
// [Part.Link] with it.
func Rounds(messages []Message) []Round {
	rounds := make([]Round, 0, len(messages)/2+1)
	for i := range messages {
		if last := len(rounds) - 1; last >= 0 && continues(messages[rounds[last].Start:i], &messages[i]) {
			rounds[last].End++
		} else {
			rounds = append(rounds, Round{i, i + 1})
		}
	}
	return rounds
}

func continues(round []Message, next *Message) bool {
	switch {
	case round[0].Role != RoleAssistant:
		return false
	case next.Role == RoleAssistant:
		return round[len(round)-1].Role == RoleAssistant || linked(round, next)
	}
	return next.Role == RoleTool
}

func linked(round []Message, next *Message) bool {
	for i := range next.Parts {
		link := next.Parts[i].Link
		if link == "" {
			continue
		}
		for _, m := range round {
			if slices.ContainsFunc(m.Parts, func(p Part) bool { return p.Link == link }) {
				return true
			}
		}
	}
	return false
}

// An Exchange is a tool call and the result that answers it.
type Exchange struct {
	Call   *ToolCall
	Result *ToolResult // nil if the call has no answer
	// CallAt and ResultAt are the indexes of their messages. ResultAt is -1 without a result.
	CallAt, ResultAt int
}

// Exchanges pairs every tool call in messages with its result, in the order of
// the calls. Real ids are empty, repeated or reused, so a result only ever
// answers a call of the assistant message before it: by id, or else by name,
// and the earliest open call first.
func Exchanges(messages []Message) []Exchange {
	var all []Exchange
	batch := 0 // where the latest assistant message's calls start
	for i := range messages {
		m := &messages[i]
		if m.Role == RoleAssistant {
			if i == 0 || messages[i-1].Role != RoleAssistant {
				batch = len(all)
			}
			all = appendCalls(all, m, i)
			continue
		}
		for j := range m.Parts {
			if p := &m.Parts[j]; p.Kind == KindResult && p.Result != nil {
				answer(all[batch:], p.Result, i)
			}
		}
	}
	return all
}

func appendCalls(open []Exchange, m *Message, at int) []Exchange {
	for i := range m.Parts {
		if p := &m.Parts[i]; p.Kind == KindCall && p.Call != nil {
			open = append(open, Exchange{Call: p.Call, CallAt: at, ResultAt: -1})
		}
	}
	return open
}

// answer gives result to the open call that it fits best, and returns that
// call's index, or -1 if it fits none.
func answer(batch []Exchange, result *ToolResult, at int) int {
	best, bestFit := -1, 0
	for i := range batch {
		if batch[i].Result != nil {
			continue
		}
		if f := fit(batch[i].Call, result); f > bestFit {
			best, bestFit = i, f
		}
		if bestFit == exactFit {
			break
		}
	}
	if best >= 0 {
		batch[best].Result, batch[best].ResultAt = result, at
	}
	return best
}

// How well a result fits a call.
const (
	noFit = iota
	nameFit
	idFit
	exactFit
)

func fit(call *ToolCall, result *ToolResult) int {
	named := result.Name == "" || result.Name == call.Name
	switch {
	case call.ID == result.ID && named:
		return exactFit
	case call.ID == result.ID && call.ID != "":
		return idFit
	case (call.ID == "" || result.ID == "") && named:
		return nameFit
	}
	return noFit
}
