package contextmgr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/winnow/winnow/chat"
)

// Why a compaction happens, as reports and events say it.
const (
	becauseFull      = "full"
	becauseEmergency = "emergency"
	becauseMessages  = "message limit"
	becausePins      = "pins changed"
	becauseAsked     = "manual"
	becauseOverflow  = "provider overflow"
	becauseSignature = "provider refused a signature"
)

// An order is a request for one compaction.
type order struct {
	why       string
	most      int // tokens to fill, if that is less than usual
	summarize bool
	focus     string

	limit     int    // a budget lower than the conversation's
	lasting   bool   // limit is the new lessons.Ceiling
	reasoning string // a new lessons.Reasoning
	unsigned  int    // a new lessons.Unsigned
}

// limit returns the budget of a conversation that has learned l.
func (c *call) limit(l lessons) int {
	if l.Ceiling > 0 && l.CeilingModel == c.req.Model {
		return min(c.budget, l.Ceiling)
	}
	return c.budget
}

// trigger returns the size at which a view is compacted. If so much is fixed or
// pinned that a compaction could not get below it, only a view that does not fit is.
func (c *call) trigger(limit, fixed int) int {
	for _, it := range c.items {
		if it.pinned {
			fixed += it.tokens
		}
	}
	trigger := int(c.m.cfg.Levels.Compact * float64(limit))
	if fixed+int(c.m.cfg.Target*float64(limit-fixed)) >= trigger {
		return limit + 1
	}
	return trigger
}

// due says why v must be compacted, or "". Unless it does not fit, a view is
// never compacted twice for its size with no new message in between.
func (c *call) due(v *view) string {
	limit, grown := c.limit(v.lessons), len(c.messages) > v.Covers
	switch {
	case v.tokens > limit, grown && v.tokens >= c.trigger(limit, v.fixed) && c.canShrink(v):
		return becauseFull
	case grown && c.tooMany(v):
		return becauseMessages
	case v.Covers > 0 && v.Pins != c.pinsFingerprint(), c.pinOutOfView(v):
		return becausePins
	}
	return ""
}

// canShrink reports whether v shows more than the messages that every view
// must, so that a compaction can free something.
func (c *call) canShrink(v *view) bool {
	protected := c.protected(chat.Rounds(c.messages), c.keepsReasoning(v.lessons))
	return slices.ContainsFunc(v.shown, func(s shown) bool { return protected[s.index] == 0 })
}

func (c *call) tooMany(v *view) bool {
	limits, count := c.m.cfg.Limits, len(v.shown)
	if v.Digest != "" {
		count++
	}
	if c.pins != "" {
		count++
	}
	return limits.Messages > 0 && count >= cmp.Or(limits.CompactAt, limits.Messages+1) && c.canShrink(v)
}

func (c *call) pinOutOfView(v *view) bool {
	for i := range v.Covers {
		if c.items[i].mustStay() && !v.fate(i).kept() {
			return true
		}
	}
	return false
}

func (c *call) pinsFingerprint() string {
	if c.pins == "" {
		return ""
	}
	return chat.User(c.pins).Fingerprint().String()[:keyLength]
}

func (c *call) orderFor(v *view, why string) order {
	if why == becauseFull && c.levelOf(v, v.tokens) == emergency {
		return order{why: becauseEmergency}
	}
	return order{why: why, summarize: true}
}

// compactOnce compacts v and stores the checkpoint. Concurrent calls on one
// history make a single checkpoint between them, here or on another replica.
func (c *call) compactOnce(v *view, o order) (*view, error) {
	release, waited, err := c.m.compacting.acquire(c.ctx, fmt.Sprintf("%q %x", c.scope, c.items[len(c.items)-1].prefix))
	if err != nil {
		return nil, err
	}
	defer release()
	suits := func(cp *checkpoint) bool {
		if !cp.newerThan(v.checkpoint) || cp.Covers != len(c.messages) {
			return false
		}
		theirs := c.assemble(cp)
		return c.due(theirs) == "" && theirs.tokens <= cmp.Or(o.limit, c.budget) &&
			cp.Reasoning == cmp.Or(o.reasoning, cp.Reasoning) && cp.Unsigned >= o.unsigned
	}
	// Another call may have finished since v was read. To miss that costs a
	// repeated compaction, which matters only if it calls a model.
	if waited || c.m.cfg.Summarizer != nil {
		if cp := c.latest(); suits(cp) {
			return c.assemble(cp), nil
		}
	}
	cp, err := c.compact(v.checkpoint, o)
	if err != nil {
		return nil, err
	}
	stored := c.save(cp, suits)
	if v = c.assemble(stored); stored == cp {
		v.compaction = o.why
	}
	return v, nil
}
