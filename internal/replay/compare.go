package replay

import (
	"cmp"
	"math"
	"slices"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	"github.com/winnow/winnow/tokens"
)

// Prices are those of the prompt cache, as multiples of the input price.
type Prices struct {
	CacheWrite float64 `json:"cache_write"`
	CacheRead  float64 `json:"cache_read"`
}

// A Comparison measures each strategy on the calls of one recording.
type Comparison struct {
	run       Run
	catalog   *catalog
	recording *chat.Request
	usesTools bool
	rounds    []chat.Round
	history   []*entry // the whole recording
	blanked   []*entry // the same, with every result masked
	preamble  int      // the tokens of the recording's own tools and documents
	last      map[Strategy]prompt
	trace     trace
}

// A prompt is what a strategy sends in one call.
type prompt struct {
	preamble int // the tokens before the messages
	view     []*entry
}

// NewComparison returns a Comparison for the calls that [Play] makes of
// recording, through a context manager that counts with counter.
func NewComparison(name string, recording *chat.Request, counter tokens.Counter, prices Prices) *Comparison {
	c := &Comparison{
		run:       Run{Name: name, Prices: prices, Score: newScore()},
		catalog:   newCatalog(counter),
		recording: recording,
		usesTools: len(chat.Exchanges(recording.Messages)) > 0,
		rounds:    chat.Rounds(recording.Messages),
		last:      map[Strategy]prompt{},
	}
	c.preamble = c.preambleOf(recording)
	for _, m := range recording.Messages {
		c.history = append(c.history, c.catalog.entry(m))
		c.blanked = append(c.blanked, c.catalog.entry(blank(m)))
	}
	return c
}

// Add measures the next call.
func (c *Comparison) Add(call Call) {
	report, _ := call.View.Report(contextmgr.Name)
	c.run.Budget, c.run.Ratio = report.Budget, cmp.Or(report.Ratio, 1)

	prompts := c.prompts(call)
	needs := c.inSight(specifics(c.recording.Messages[call.Reply], c.usesTools), prompts[Everything].view)
	step := Step{Messages: call.Reply, Compaction: report.Compaction, Needs: len(needs), Strategies: map[Strategy]Sent{}}
	for strategy, p := range prompts {
		step.Strategies[strategy] = c.measure(p, c.last[strategy], needs)
	}
	c.run.add(step)
	c.trace.add(c.last[Winnow].view, prompts[Winnow].view, report.Decisions)
	c.last = prompts
}

// Run returns the figures of the calls so far.
func (c *Comparison) Run() Run { return c.run }

func (c *Comparison) prompts(call Call) map[Strategy]prompt {
	history := c.history[:call.Reply]
	room := int(float64(c.run.Budget)/c.run.Ratio) - c.preamble
	return map[Strategy]prompt{
		Everything:    {c.preamble, history},
		SlidingWindow: {c.preamble, slide(history, c.rounds, room)},
		Masking:       {c.preamble, slide(mask(history, c.blanked), c.rounds, room)},
		Winnow:        {c.preambleOf(call.View), c.catalog.view(call.View.Messages, c.last[Winnow].view)},
	}
}

func (c *Comparison) preambleOf(req *chat.Request) int {
	return tokens.Request(c.catalog.counter, &chat.Request{Tools: req.Tools, Documents: req.Documents})
}

// inSight returns the phrases that stand in view.
func (c *Comparison) inSight(phrases []string, view []*entry) []string {
	sees := c.catalog.reader(view)
	return slices.DeleteFunc(phrases, func(phrase string) bool { return !sees(phrase) })
}

// measure sizes and prices p. What it shares with the start of the last prompt
// is read from the cache, and the rest is written to it.
func (c *Comparison) measure(p, last prompt, needs []string) Sent {
	sent := Sent{Tokens: c.run.scale(p.preamble + size(p.view))}
	if last.view != nil && last.preamble == p.preamble {
		sent.Cached = c.run.scale(p.preamble + size(p.view[:sharedPrefix(p.view, last.view)]))
	}
	prices := c.run.Prices
	sent.Cost = int(math.Round(prices.CacheRead*float64(sent.Cached) + prices.CacheWrite*float64(sent.Tokens-sent.Cached)))
	sees := c.catalog.reader(p.view)
	for _, need := range needs {
		if !sees(need) {
			sent.Missing = append(sent.Missing, need)
		}
	}
	return sent
}
