package digest

import (
	"slices"
	"unicode/utf8"
)

// How a digest's room is shared out. What one part leaves, the next may use.
var (
	keyShare    = tune("KEYS", 0.1)
	ledgerShare = tune("LEDGER", 0.1)
	nameShare   = tune("NAMES", 0.3)
	// Below these ranks a line or a name is not worth its price, even with room to spare.
	leastLineRank = float32(tune("MINLINE", -100))
	leastNameRank = float32(tune("MINNAME", -100))
)

// Prices in tokens of what surrounds a quotation.
const (
	fenceTokens = 7
	gapTokens   = 3
	// patience is how many candidates in a row may fail to fit before choosing stops.
	patience = 32
)

// An entry is a step's line in the ledger.
type entry struct {
	text       string
	tokens     int
	listedWhen int
}

// choose picks what fits in room: key lines, the newest ledger entries, the
// best lines, and then the best names that none of those show.
func (d *draft) choose(room int) {
	d.round++
	for i := range d.sources {
		d.sources[i].chars, d.sources[i].quoted = 0, 0
	}
	share := func(of float64) int { return int(of * float64(room)) }
	spent := d.chooseKeyLines(share(keyShare))
	spent += d.chooseEntries(share(ledgerShare))
	spent += d.chooseLines(room - spent - share(nameShare))
	spent += d.chooseNames(room - spent)
	spent += d.chooseLines(room - spent)
	d.chooseEntries(min(room-spent, share(ledgerShare)))
}

func (d *draft) chooseKeyLines(room int) (spent int) {
	for i := range d.lines {
		if l := &d.lines[i]; l.key && !l.duplicate {
			spent += d.quote(int32(i), room-spent)
		}
	}
	return spent
}

func (d *draft) chooseEntries(room int) (spent int) {
	for i := range slices.Backward(d.Steps) {
		if step := &d.Steps[i]; step.InView || step.Kind == Agent {
			continue
		}
		price := d.entryPrice(i)
		if spent+price > room {
			break
		}
		spent += price
		d.list(i)
	}
	return spent
}

func (d *draft) chooseLines(room int) (spent int) {
	misses := 0
	for _, i := range d.order {
		l := &d.lines[i]
		if l.rank < leastLineRank || misses == patience {
			break
		}
		if l.chosenWhen == d.round || !d.mayQuote(i) {
			continue
		}
		price := d.quote(i, room-spent)
		if spent, misses = spent+price, misses+1; price > 0 {
			misses = 0
		}
	}
	return spent
}

func (d *draft) chooseNames(room int) (spent int) {
	misses := 0
	for _, n := range d.unseen {
		if n.rank < leastNameRank || misses == patience {
			break
		}
		if n.covered == d.round {
			continue
		}
		price := d.Counter.Count(" " + n.text)
		if misses++; spent+price <= room {
			d.cover(n.text)
			n.listedFor, spent, misses = d.round, spent+price, 0
		}
	}
	return spent
}

// mayQuote refuses a line that means nothing alone, and one over the limit for its text.
func (d *draft) mayQuote(i int32) bool {
	l := &d.lines[i]
	if d.MaxTextChars > 0 && d.sources[l.source].chars+utf8.RuneCountInString(l.text) > d.MaxTextChars {
		return false
	}
	return true
}

// chosen reports whether line i is quoted and belongs to the given source.
func (d *draft) chosen(i, source int32) bool {
	return i >= 0 && int(i) < len(d.lines) && d.lines[i].source == source && d.lines[i].chosenWhen == d.round
}

// quote takes line i if it fits in room, and returns its price, or 0.
func (d *draft) quote(i int32, room int) int {
	l := &d.lines[i]
	s := &d.sources[l.source]
	if l.tokens == 0 {
		l.tokens = int32(d.Counter.Count(l.text + "\n"))
	}
	price := int(l.tokens) + d.entryPrice(s.step)
	switch before, after := d.chosen(i-1, l.source), d.chosen(i+1, l.source); {
	case s.quoted == 0:
		price += fenceTokens + gapTokens
	case before && after:
		price = max(price-gapTokens, 1)
	case !before && !after:
		price += gapTokens
	}
	if price > room {
		return 0
	}
	l.chosenWhen, s.quoted, s.chars = d.round, s.quoted+int(l.tokens), s.chars+utf8.RuneCountInString(l.text)
	d.list(s.step)
	d.cover(l.text)
	return price
}

// entryPrice returns what listing a step would add.
func (d *draft) entryPrice(step int) int {
	e := &d.entries[step]
	if e.listedWhen == d.round {
		return 0
	}
	if e.text == "" {
		e.text = describe(&d.Steps[step])
		e.tokens = d.Counter.Count(e.text)
	}
	return e.tokens
}

func (d *draft) list(step int) {
	if e := &d.entries[step]; e.listedWhen != d.round {
		e.listedWhen = d.round
		d.cover(e.text)
	}
}

// cover notes that the digest shows the names in text.
func (d *draft) cover(text string) {
	mark := func(text string) {
		if n := d.names[text]; n != nil && n != &nameInView {
			n.covered = d.round
		}
	}
	scan(text, nil, func(text string) {
		mark(bare(text))
		within(bare(text), mark)
	})
}
