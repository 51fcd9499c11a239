package digest

import (
	"cmp"
	"math"
	"path"
	"slices"
)

// A name's rank is made as a line's is.
const (
	nameUsedLately   = 0.8 // in a call's arguments
	namePerLogUses   = 0.7
	nameSaid         = 0.7 // by the agent or the user
	nameOfItem       = 2.0
	nameOfFile       = 0.8 // that a call was about
	nameIsNumber     = -1.2
	nameInFile       = 0.4
	nameFileInUse    = 0.6
	nameInOldScreen  = -1.7
	namePerColdest   = 0.3 // heat of its words
	namePerHottest   = 0.4
	namePerLogAge    = -0.2
	namePerLogLength = -1.3
)

// leastNameRank is where a name stops being worth its price.
const leastNameRank = -1.5

// rankNames leaves the names worth listing in d.unseen, best first.
func (d *draft) rankNames() {
	for _, n := range d.unseen {
		n.rank = d.nameRank(n)
	}
	d.unseen = slices.DeleteFunc(d.unseen, func(n *name) bool { return n.rank <= leastNameRank })
	slices.SortFunc(d.unseen, func(a, b *name) int { return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.first, b.first)) })
}

func (d *draft) nameRank(n *name) float64 {
	s := &d.sources[n.source]
	rank := when(n.uses > 0, nameUsedLately*fade(n.useAge, 8)) + namePerLogUses*logCount(n.uses) +
		when(n.said, nameSaid) + when(n.identity, nameOfItem) + when(kindOf(n.text) == idName, nameIsNumber) +
		when(d.files[path.Base(n.text)] != nil, nameOfFile) + when(s.Superseded, nameInOldScreen) +
		namePerLogAge*logCount(d.Steps[s.step].Age) + namePerLogLength*math.Log(float64(len(n.text)+6)/20)
	if s.file != nil {
		rank += nameInFile + nameFileInUse*fade(s.file.age, 4)
	}
	coldest, hottest := math.Inf(1), 0.0
	scan(n.text, func(word string) {
		var heat float64
		if t := d.terms.find(word); t != nil {
			heat = t.heat
		}
		coldest, hottest = min(coldest, heat), max(hottest, heat)
	}, nil)
	if hottest > 0 {
		rank += namePerColdest*math.Log(1+4*coldest) + namePerHottest*math.Log(1+4*hottest)
	}
	return rank
}
