package digest

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// How a digest's room is shared out. What one part leaves, the next may use.
const (
	keyShare    = 0.08
	ledgerShare = 0.08
	// Names get a quarter of a small digest. A large one quotes so many lines
	// that fewer are needed.
	nameShare                    = 0.25
	nameTokens, nameShareOfLarge = 900, 0.08
)

// Prices in tokens of what surrounds a quotation.
const (
	fenceTokens = 7
	gapTokens   = 3
	// maxShortLines is how many short lines may follow a quoted one.
	maxShortLines = 5
	// patience is how many candidates in a row may fail to fit before choosing stops.
	patience = 32
)

// choose picks what fits in room: key lines, the newest ledger entries, the
// best lines, and then the best names that none of those show.
func (d *draft) choose(room int) {
	d.round++
	d.introduced = map[string]bool{}
	d.cover(d.State + "\n" + d.Summary)
	for i := range d.sources {
		s := &d.sources[i]
		s.chars, s.quoted, s.thin = 0, 0, false
	}
	share := func(of float64) int { return int(of * float64(room)) }
	spent := d.chooseKeyLines(share(keyShare))
	spent += d.chooseEntries(share(ledgerShare))
	forLines := room - spent - min(share(nameShare), nameTokens+share(nameShareOfLarge))
	d.closeThinSources(forLines)
	spent += d.chooseLines(forLines)
	spent += d.chooseNames(room - spent)
	spent += d.chooseLines(room - spent)
	d.chooseEntries(min(room-spent, share(ledgerShare)))
}

func (d *draft) chooseKeyLines(room int) (spent int) {
	for i := range d.lines {
		if l := &d.lines[i]; l.key && d.fresh(l) && !strings.Contains(d.State, clip(strings.TrimSpace(l.text), maxStartBytes)) {
			spent += d.quote(int32(i), room-spent)
		}
	}
	return spent
}

func (d *draft) chooseEntries(room int) (spent int) {
	for i := range slices.Backward(d.Steps) {
		if step := &d.Steps[i]; step.InView || !worthListing(step) {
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
		if misses == patience {
			break
		}
		if !d.fresh(l) || d.sources[l.source].thin && !l.ledger {
			continue
		}
		spent += d.quote(i, room-spent)
		if misses++; !d.fresh(l) || l.ledger {
			misses = 0
		}
	}
	return spent
}

func (d *draft) chooseNames(room int) (spent int) {
	misses := 0
	for _, n := range d.unseen {
		if misses == patience {
			break
		}
		if n.coveredWhen == d.round {
			continue
		}
		price := d.Counter.Count(" " + n.text)
		if misses++; spent+price <= room {
			d.cover(n.text)
			n.listedWhen, spent, misses = d.round, spent+price, 0
		}
	}
	return spent
}

// chosen reports whether line i is quoted and belongs to the given source.
func (d *draft) chosen(i, source int32) bool {
	return i >= 0 && int(i) < len(d.lines) && d.lines[i].source == source && d.lines[i].chosenWhen == d.round
}

// quote takes line i if it fits in room, and returns its price, or 0. The short
// lines after it come along, so that neighbouring lines make an exact passage.
func (d *draft) quote(i int32, room int) int {
	l := &d.lines[i]
	s := &d.sources[l.source]
	price, end, tokens, chars := d.entryPrice(s.step), i, 0, 0
	if !l.ledger {
		for end++; end < min(s.to, i+maxShortLines+1) && d.lines[end].words == nil && !d.chosen(end, l.source); {
			end++
		}
		for j := i; j < end; j++ {
			tokens, chars = tokens+d.lineTokens(j), chars+utf8.RuneCountInString(d.lines[j].text)
		}
		price += tokens + d.framePrice(s, d.chosen(i-1, l.source), d.chosen(end, l.source))
	}
	if price > room || d.MaxTextChars > 0 && s.chars+chars > d.MaxTextChars {
		return 0
	}
	for j := i; j < end; j++ {
		d.lines[j].chosenWhen = d.round
	}
	if s.quoted, s.chars = s.quoted+tokens, s.chars+chars; l.words != nil {
		l.words.chosenWhen = d.round
	}
	d.list(s.step)
	d.cover(l.text)
	return price
}

func (d *draft) lineTokens(i int32) int {
	l := &d.lines[i]
	if l.tokens == 0 && l.text != "" { // a blank line shares a token with the line end before it
		l.tokens = int32(d.Counter.Count(l.text + "\n"))
	}
	return int(l.tokens)
}

// framePrice returns what a new quotation from s adds in fences and gap marks,
// given whether it joins the ones before and after it.
func (d *draft) framePrice(s *source, before, after bool) int {
	switch {
	case s.quoted == 0:
		return fenceTokens + gapTokens
	case before && after:
		return 1 - gapTokens
	case before || after:
		return 0
	}
	return gapTokens
}

// cover notes that the digest shows the names in text.
func (d *draft) cover(text string) {
	mark := func(text string) {
		if n := d.names.byKey[text]; n != nil {
			n.coveredWhen = d.round
		}
	}
	scan(text, nil, func(text string) {
		mark(bare(text))
		within(bare(text), mark)
	})
}

// fresh reports whether neither the view nor the digest shows l yet.
func (d *draft) fresh(l *line) bool {
	return l.chosenWhen != d.round && (l.words == nil || !l.words.inView && l.words.chosenWhen != d.round)
}
