package contextmgr

import (
	"context"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
)

const (
	keepReasoning = "keep"
	dropReasoning = "drop"
	// noSignature is what Google documents for a call that has no valid one.
	noSignature = "skip_thought_signature_validator"

	// blindShrink is the share of a rejected view that is taken to fit, when the
	// provider gives no figures. Lower wastes the window; higher is rejected again.
	blindShrink = 0.8
	// measuredShrink allows for the provider counting other content differently.
	measuredShrink = 0.97
)

// Recover answers a provider's rejection with one tighter compaction. The
// conversation keeps the lesson: the limit that an overflow names, and the
// other way of treating signed reasoning after a refused signature.
func (m *Manager) Recover(ctx context.Context, req *chat.Request, rejection middleware.Rejection) (*chat.Request, error) {
	c, err := m.begin(ctx, req)
	if err != nil {
		return nil, err
	}
	m.events.Emit(ctx, chat.Event{Kind: chat.EventRetry, Model: m.modelOf(req), Detail: string(rejection.Cause), Err: rejection.Err})
	v := c.assemble(c.latest())
	o := order{why: becauseSignature, reasoning: keepReasoning}
	switch {
	case rejection.Cause == middleware.Overflow:
		o = c.overflowOrder(v, rejection)
	case rejection.Err != nil && strings.Contains(strings.ToLower(rejection.Err.Error()), "thought"): // Gemini's word
		o = order{why: becauseSignature, unsigned: len(c.messages)}
	case c.showsSignedReasoning(v):
		o.reasoning = dropReasoning
	}
	if v, err = c.compactOnce(v, o); err != nil {
		return nil, err
	}
	return c.finish(v), nil
}

// overflowOrder estimates, in our count, what the provider accepts. A guess
// holds for one compaction only, lest a stray error shrink the window for good.
func (c *call) overflowOrder(v *view, r middleware.Rejection) order {
	size := v.tokens
	if r.Sent != nil {
		if report, ok := r.Sent.Report(Name); ok {
			size = report.TokensAfter
		}
	}
	o, share := order{why: becauseOverflow, most: v.half()}, blindShrink
	// A count far above ours is about something else, such as the output limit.
	if o.lasting = r.Limit > 0 && r.Tokens > r.Limit && 100*r.Tokens <= highestRatio*c.theirs(size); o.lasting {
		share = measuredShrink * float64(r.Limit) / float64(r.Tokens)
	}
	o.limit = max(int(share*float64(size)), 1)
	return o
}

func (c *call) showsSignedReasoning(v *view) bool {
	return slices.ContainsFunc(v.shown, func(s shown) bool {
		return !s.cut.Signed && slices.ContainsFunc(c.messages[s.index].Parts, signedReasoning)
	})
}

func (c *call) keepsReasoning(l lessons) bool {
	return l.Reasoning == keepReasoning || l.Reasoning == "" && c.profile.KeepReasoning
}

// unsign takes the signatures off the texts and calls among parts, which it
// overwrites. Gemini demands one on the first call, so that gets a stand-in.
func unsign(parts []chat.Part) []chat.Part {
	signature := noSignature
	for i := range parts {
		switch p := &parts[i]; p.Kind {
		case chat.KindCall:
			p.Signature, signature = signature, ""
		case chat.KindText:
			p.Signature = ""
		}
	}
	return slices.DeleteFunc(parts, func(p chat.Part) bool { return p.Kind == chat.KindText && p.Text == "" })
}
