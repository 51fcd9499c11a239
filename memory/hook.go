package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/events"
	"github.com/winnow/winnow/internal/outcome"
)

// BeforeModel attaches what is relevant to a person's message that has no reply
// yet, as an injected part. It stores that choice, even an empty one, and
// repeats it in every later view, so that the provider's cache holds.
//
// Only cancellation stops the call. Other failures are reported as events.
func (m *Memory) BeforeModel(ctx context.Context, req *chat.Request) (*chat.Request, error) {
	if !m.hasUser(ctx) {
		return req, nil
	}
	a := newAttacher(chat.ScopeFrom(ctx), req)
	failure := events.Catch(func() error { return m.attach(ctx, a) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if failure != nil {
		m.events.Fail(ctx, "recall", failure)
	}
	return a.view(), nil
}

func (m *Memory) attach(ctx context.Context, a *attacher) error {
	limited, cancel := context.WithTimeout(ctx, m.config.Timeout)
	defer cancel()
	var undecided bool
	err := m.locked(limited, func(j *journal) error {
		err := j.catchUp(limited)
		undecided = a.lookUp(j.shelf) // even from a stale shelf, which keeps the cache while the store is down
		return err
	})
	if err != nil || !undecided {
		return err
	}
	q := m.ask(ctx, a.said(a.pending))
	limited, cancel = context.WithTimeout(ctx, m.config.Timeout)
	defer cancel()
	// Only what was stored is shown, or the next view could not repeat it.
	return m.locked(limited, func(j *journal) error {
		err := j.update(limited, func(s *shelf) error {
			if a.undecided(s) { // or another replica has just decided
				s.put(a.choose(s, q))
			}
			return nil
		})
		a.lookUp(j.shelf)
		return err
	})
}

// AfterResponse learns from the caller's original history and the reply. It
// reports a failure as an event, and catches up at the next call.
func (m *Memory) AfterResponse(ctx context.Context, req *chat.Request, resp *chat.Response) error {
	if !m.hasUser(ctx) {
		return nil
	}
	reply := resp.Message
	reply.Role = chat.RoleAssistant
	if agent := chat.ScopeFrom(ctx).Agent; agent != "" && reply.Sender == (chat.Sender{}) {
		reply.Sender = chat.Sender{Name: agent, Kind: chat.SenderAgent}
	}
	calls := reply.Calls()
	m.vet(ctx, req, calls)
	m.confine(ctx, req, calls)
	finishing := slices.ContainsFunc(calls, func(call chat.ToolCall) bool {
		_, ok := outcome.Finish(call)
		return ok
	})
	// The reply exists, so it is learned even if the caller has stopped waiting.
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), m.config.Timeout)
	defer cancel()
	m.events.Try(ctx, "learn", func() error {
		history := append(slices.Clip(req.Original().Messages), reply)
		_, err := m.learn(limited, intake{Interaction: Interaction{Messages: history}, live: true, working: len(calls) > 0 && !finishing})
		return err
	})
	return nil
}

func (m *Memory) hasUser(ctx context.Context) bool {
	if chat.ScopeFrom(ctx).User != "" {
		return true
	}
	if !m.saidNoUser.Swap(true) {
		m.events.Emit(ctx, chat.Event{Kind: chat.EventNotice, Detail: "no user in scope", Err: ErrNoUser})
	}
	return false
}

// An attacher works out the attachments of one request.
type attacher struct {
	conversation
	req *chat.Request
	// ids has the attachment's ID for each message that a person wrote, and texts its text.
	ids, texts []string
	// first is the index of the first such message, and pending of the last if it has no reply. Either may be -1.
	first, pending int
}

func newAttacher(scope chat.Scope, req *chat.Request) *attacher {
	n := len(req.Messages)
	a := &attacher{conversation{scope.Session, req.Messages}, req, make([]string, n), make([]string, n), -1, -1}
	for i := range req.Messages {
		if req.Messages[i].Role == chat.RoleAssistant {
			a.pending = -1
		} else if a.human(i) {
			a.ids[i], a.pending = a.attachmentID(i, scope.Agent), i
			if a.first < 0 {
				a.first = i
			}
		}
	}
	return a
}

// lookUp takes the stored attachments, and reports whether the pending message still needs one.
func (a *attacher) lookUp(s *shelf) bool {
	for i, id := range a.ids {
		a.texts[i] = ""
		if e := s.entries[id]; e != nil && e.Attachment != nil {
			a.texts[i] = e.Attachment.Text
		}
	}
	return a.undecided(s)
}

func (a *attacher) undecided(s *shelf) bool {
	if a.pending < 0 {
		return false
	}
	// An opening line without a session may begin another conversation, for
	// which last month's choice would be wrong.
	return s.get(a.ids[a.pending]).Attachment == nil || a.session == "" && a.pending == a.first
}

// choose returns the attachment for the pending message.
func (a *attacher) choose(s *shelf, q question) *entry {
	history, o := conversation{a.session, a.req.Original().Messages}, occasion{inView: map[string]bool{}}
	for i := range history.messages {
		o.inView[history.said(i)] = true
	}
	_, session := s.resume(history, true)
	if filtered(a.req) {
		o.withheld = session
	}
	if a.pending == a.first && s.config.Recall.Facts > 0 {
		o.always = s.styleHits()
	}
	r := s.recall(q, o)
	chosen := &attachment{Text: r.Text, Time: now()}
	for _, h := range r.Hits {
		chosen.Sources = append(chosen.Sources, h.ID)
		if h.Fact != nil {
			chosen.Sources = union(chosen.Sources, h.Fact.Turns[:min(len(h.Fact.Turns), 1)]) // whose words it has
		}
	}
	if len(r.Hits) > 0 {
		chosen.Session = session
	}
	return &entry{ID: a.ids[a.pending], Attachment: chosen}
}

// filtered reports whether an audience filter has kept part of the history from
// the agent. Memory learns from all of it, and must not hand that part back.
func filtered(req *chat.Request) bool {
	report, _ := req.Report("audience")
	history := conversation{messages: req.Original().Messages}
	for i, d := range report.Decisions {
		// Every agent is spared the others' prompts and tool rounds, which memory does not keep either.
		if d.Action == chat.Dropped && (len(report.Decisions) != len(history.messages) || history.said(i) != "") {
			return true
		}
	}
	return false
}

// view returns the request with its attachments, in place of any that a framework wrote back into the history.
func (a *attacher) view() *chat.Request {
	var messages []chat.Message
	for i, text := range a.texts {
		parts := a.messages[i].Parts
		if text == "" && !slices.ContainsFunc(parts, isAttachment) {
			continue
		}
		if parts = slices.DeleteFunc(append(make([]chat.Part, 0, len(parts)+1), parts...), isAttachment); text != "" {
			parts = append(parts, chat.Part{Kind: chat.KindText, Text: text, Injected: true})
		}
		if messages == nil {
			messages = slices.Clone(a.messages)
		}
		messages[i].Parts = parts
	}
	if messages == nil {
		return a.req
	}
	return a.req.Derive(messages)
}

func isAttachment(p chat.Part) bool { return p.Injected && strings.HasPrefix(p.Text, preamble) }
