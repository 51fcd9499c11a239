package contextmgr

import (
	"context"

	"github.com/winnow/winnow/chat"
)

// minManualTokens is as far as a manual compaction goes. Any less would save
// little, and leave no room to say what was removed.
const minManualTokens = 2000

// CompactOptions adjust one [Manager.Compact].
type CompactOptions struct {
	// Focus is something for the summariser, if there is one, to dwell on.
	Focus string
}

// Compact halves the view of req now, as an application's "/compact" would, and
// returns it. Later requests that extend req start from the new checkpoint, so
// req must have the messages and tools that the manager receives in those.
// Without a new message or a focus, to compact again changes nothing.
func (m *Manager) Compact(ctx context.Context, req *chat.Request, opts CompactOptions) (*chat.Request, error) {
	c, err := m.begin(ctx, req)
	if err != nil {
		return nil, err
	}
	v := c.assemble(c.latest())
	if o, ok := c.manualOrder(v, opts.Focus); ok {
		if v, err = c.compactOnce(v, o); err != nil {
			return nil, err
		}
	}
	return c.finish(v), nil
}

// Preview returns the view that [Manager.Compact] would give, without a new
// summary. It stores nothing and calls no model.
func (m *Manager) Preview(ctx context.Context, req *chat.Request) (*chat.Request, error) {
	c, err := m.begin(ctx, req)
	if err != nil {
		return nil, err
	}
	v := c.assemble(c.latest())
	if o, ok := c.manualOrder(v, ""); ok {
		o.summarize = false
		cp, err := c.compact(v.checkpoint, o)
		if err != nil {
			return nil, err
		}
		v = c.assemble(cp)
		v.compaction = o.why
	}
	return c.request(v), nil
}

func (c *call) manualOrder(v *view, focus string) (o order, needed bool) {
	o = order{why: becauseAsked, most: max(v.half(), minManualTokens), summarize: true, focus: focus}
	return o, v.Covers < len(c.messages) || focus != "" || c.due(v) != ""
}
