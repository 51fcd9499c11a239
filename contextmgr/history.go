package contextmgr

import (
	"context"
	"slices"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
	"github.com/winnow/winnow/tokens"
)

// A history is a request's messages, repaired and measured.
type history struct {
	// messages is the conversation, and items says more about each of them.
	// System messages are apart, since prompts change from call to call.
	messages []chat.Message
	items    []item
	system   []systemMessage
	seed     chat.Fingerprint // of all else that a checkpoint depends on
	repairs  []chat.Problem
	received []int // the size of each message of the request

	answered chat.Round // the round that calls belongs to
	calls    []chat.Exchange
}

type item struct {
	*facts
	key    memo.Key
	at     int    // index in the request, or -1 for a message that repair added
	prefix uint64 // a fast hash of the conversation up to and including this message
	pinned bool   // by Config.Pin, so never cut
}

type systemMessage struct {
	chat.Message
	*facts
	at     int // index in the request
	before int // the conversation message that follows it
}

// facts is what the manager remembers about a message's content, so that a
// known history costs one fast hash.
type facts struct {
	fingerprint chat.Fingerprint
	tokens      int
	damaged     bool
	pinnedPart  bool
}

const factsBytes = 48

// read repairs and measures messages.
func (m *Manager) read(ctx context.Context, messages []chat.Message, owner uint64, seed chat.Fingerprint) *history {
	h := &history{seed: seed}
	messages, items := m.mend(h, messages, owner)
	lead := 0
	for lead < len(messages) && messages[lead].Role == chat.RoleSystem {
		lead++
	}
	h.items = items[:0]
	prefix := m.hasher().fingerprint(&seed)
	for i, it := range items {
		if messages[i].Role == chat.RoleSystem {
			h.system = append(h.system, systemMessage{messages[i], it.facts, it.at, len(h.items)})
			continue
		}
		prefix = prefix.fingerprint(&it.fingerprint)
		it.prefix, it.pinned = prefix.sum, m.pinned(ctx, &messages[i])
		h.items = append(h.items, it)
	}
	if h.messages = messages[lead:]; len(h.system) > lead {
		h.messages = slices.DeleteFunc(slices.Clone(h.messages), func(m chat.Message) bool { return m.Role == chat.RoleSystem })
	}
	return h
}

// mend is [chat.Repair], except that it looks inside a message only once.
func (m *Manager) mend(h *history, messages []chat.Message, owner uint64) ([]chat.Message, []item) {
	items := make([]item, len(messages))
	h.received = make([]int, len(messages))
	trailing, done := m.trailing(messages, owner)
	defer done()
	for i := range messages {
		items[i] = m.measure(trailing, &messages[i], owner, i)
		if h.received[i] = items[i].tokens; !items[i].damaged {
			continue
		}
		if len(h.repairs) == 0 {
			messages = slices.Clone(messages)
		}
		var faults []string
		messages[i], faults = chat.RepairMessage(messages[i])
		items[i] = m.measure(m.hasher(), &messages[i], owner, i)
		for _, what := range faults {
			h.repairs = append(h.repairs, chat.Problem{Index: i, What: what})
		}
	}
	ordered, from, problems := chat.RepairOrder(messages)
	if from == nil {
		return messages, items
	}
	h.repairs = append(h.repairs, problems...)
	moved := make([]item, len(ordered))
	for i, at := range from {
		if at >= 0 && ordered[i].Equal(messages[at]) {
			moved[i] = items[at]
		} else {
			moved[i] = m.measure(m.hasher(), &ordered[i], owner, at)
		}
	}
	return ordered, moved
}

func (m *Manager) measure(h hasher, msg *chat.Message, owner uint64, at int) item {
	key := memo.Key{Owner: owner, Hash: h.message(msg).sum}
	if h.trail == nil {
		return item{facts: m.factsOf(msg, key), key: key, at: at}
	}
	known := &h.trail.messages[at]
	if known.facts == nil || known.hash != key.Hash {
		*known = hashedMessage{m.factsOf(msg, key), key.Hash}
	}
	return item{facts: known.facts, key: key, at: at}
}

func (m *Manager) factsOf(msg *chat.Message, key memo.Key) *facts {
	f, ok := m.facts.Get(key)
	if !ok {
		_, faults := chat.RepairMessage(*msg)
		f = &facts{
			fingerprint: msg.Fingerprint(),
			tokens:      tokens.Message(m.cfg.Counter, *msg),
			damaged:     len(faults) > 0,
			pinnedPart:  slices.ContainsFunc(msg.Parts, func(p chat.Part) bool { return p.Pinned }),
		}
		m.facts.Put(key, f, factsBytes)
	}
	return f
}

// overhead counts a request's tools and documents.
func (m *Manager) overhead(req *chat.Request, owner uint64) int {
	key := memo.Key{Owner: owner, Hash: m.hasher().tools(req.Tools).parts(req.Documents).sum}
	f, ok := m.facts.Get(key)
	if !ok {
		f = &facts{tokens: tokens.Request(m.cfg.Counter, &chat.Request{Tools: req.Tools, Documents: req.Documents})}
		m.facts.Put(key, f, factsBytes)
	}
	return f.tokens
}

func (m *Manager) pinned(ctx context.Context, msg *chat.Message) (pinned bool) {
	if m.cfg.Pin != nil {
		m.events.Try(ctx, "pin", func() error {
			pinned = m.cfg.Pin(*msg)
			return nil
		})
	}
	return pinned
}

// mustStay reports whether every view has to hold the message.
func (it item) mustStay() bool { return it.pinned || it.pinnedPart }

// callOf returns the call that a result in message i answers.
func (h *history) callOf(i int, result *chat.ToolResult) chat.ToolCall {
	if i < h.answered.Start || i >= h.answered.End {
		r := chat.Round{Start: i, End: i}
		for r.Start > 0 && h.messages[r.Start].Role == chat.RoleTool {
			r.Start--
		}
		for r.End < len(h.messages) && h.messages[r.End].Role == chat.RoleTool {
			r.End++
		}
		h.answered, h.calls = r, chat.Exchanges(h.messages[r.Start:r.End])
	}
	for _, e := range h.calls {
		if e.Result == result {
			return *e.Call
		}
	}
	return chat.ToolCall{Name: result.Name}
}
