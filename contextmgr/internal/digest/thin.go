package digest

import (
	"cmp"
	"math"
	"slices"
)

const (
	// entryTokens is about what a ledger entry takes.
	entryTokens = 20
	// caution is how many times over a text must repay its entry and its fence.
	// Higher gives a few passages, and lower many scraps.
	caution = 2
	// oversupply is how many times over the open texts must be able to fill the room.
	oversupply = 1.5
)

// closeThinSources passes over texts whose few good lines are not worth the
// price of opening them, as long as the others have enough to quote.
func (d *draft) closeThinSources(room int) {
	last := 0
	for left := float64(room); last < len(d.order) && left > 0; last++ {
		left -= d.lines[d.order[last]].guessTokens()
	}
	if last == len(d.order) {
		return // all of it fits
	}
	// A line's gain is its worth above that of the lines that it displaces, in their tokens.
	type offer struct {
		source       *source
		gain, tokens float64
	}
	cutoff, offers := d.lines[d.order[last]].rank, make([]offer, len(d.sources))
	for n, i := range d.order {
		l := &d.lines[i]
		o := &offers[l.source]
		if o.tokens += l.guessTokens(); n < last {
			o.gain += l.guessTokens() * math.Expm1(float64(l.rank-cutoff))
		}
	}
	for i := range offers {
		offers[i].source = &d.sources[i]
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.gain, a.gain) })
	var supply float64
	for _, o := range offers {
		s := o.source
		opening := fenceTokens + gapTokens + when(d.entries[s.step].listedWhen != d.round, entryTokens)
		if s.thin = s.quoted == 0 && o.gain < caution*opening && supply > oversupply*float64(room); !s.thin {
			supply += o.tokens
		}
	}
}

// guessTokens is a line's price without counting, shared among its copies.
func (l *line) guessTokens() float64 {
	const bytesPerToken = 3.5
	tokens := float64(len(l.text))/bytesPerToken + 1
	if l.words != nil {
		tokens /= float64(l.words.copies)
	}
	return tokens
}
