package contextmgr

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/tokens"
)

// A call is the manager's work on one request. Its sizes are in our own count.
type call struct {
	*history
	m     *Manager
	ctx   context.Context
	req   *chat.Request
	start time.Time

	scope   chat.Scope
	owner   uint64
	profile Profile
	recall  bool // the request offers the recall tool
	pins    string
	entries []*form

	ratio    float64
	budget   int // what the provider would count as the budget
	overhead int // tools, documents and pins
}

func (m *Manager) begin(ctx context.Context, req *chat.Request) (*call, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if req == nil || len(req.Messages) == 0 {
		return nil, fmt.Errorf("contextmgr: %w", chat.ErrNoMessages)
	}
	c := &call{m: m, ctx: ctx, req: req, start: time.Now(), scope: chat.ScopeFrom(ctx), recall: offersRecall(req), pins: pinsText(ctx)}
	c.owner = m.hasher().text(c.scope.User).sum
	c.profile = m.profileOf(req)
	c.ratio = m.ratio(ctx, req)
	c.budget = int(float64(m.cfg.budget(req.MaxOutputTokens)) / c.ratio)
	if c.overhead = m.overhead(req, c.owner); c.pins != "" {
		c.overhead += tokens.Message(m.cfg.Counter, notice(c.pins))
	}
	// The user and the session are in the store's key already.
	seed := sha256.Sum256(fmt.Appendf(nil, "%s %t %s", m.identity, c.recall, c.scope.Agent))
	c.history = m.read(ctx, req.Messages, c.owner, seed)
	return c, nil
}

func (m *Manager) modelOf(req *chat.Request) string { return cmp.Or(req.Model, m.cfg.Model) }

func (m *Manager) profileOf(req *chat.Request) Profile {
	profile, ok := m.cfg.profile(req.Model)
	if !ok {
		profile, _ = m.cfg.profile(m.cfg.Model)
	}
	return profile
}

// finish returns v as a request, and tells whoever listens.
func (c *call) finish(v *view) *chat.Request {
	req := c.request(v)
	report := &req.Reports[len(req.Reports)-1]
	e := chat.Event{Model: c.m.modelOf(c.req), Report: report, Duration: time.Since(c.start), Tokens: c.theirs(v.tokens), Budget: report.Budget}
	if v.compaction != "" {
		e.Kind, e.Detail = chat.EventCompaction, v.compaction
		c.m.events.Emit(c.ctx, e)
	}
	e.Kind, e.Detail = chat.EventView, ""
	c.m.events.Emit(c.ctx, e)
	c.rememberLevel(v)
	c.m.recordView(c.ctx, report)
	return req
}

// theirs turns our count into the provider's.
func (c *call) theirs(tokens int) int { return int(float64(tokens) * c.ratio) }
