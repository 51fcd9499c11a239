package screen

import (
	"slices"
	"strings"
)

// A tier says how early a line is kept. Within one, reading order decides.
type tier int

const (
	urgent   tier = iota // the focused node, the page's address, alerts
	nearby               // what is around the focus, and what is in a dialog
	controls             // every other control
	options              // the far end of a long list of choices
	signs                // headings, groups, and lines that the tool wrote
	prose
	tiers
)

const (
	// focusReach is how many lines on each side of the focused node are its region.
	focusReach = 8
	// nearOptions is how many of a list's choices rank with the other controls.
	nearOptions = 20
)

// A step shows more of one line. Any first few of an outline's steps make a
// sensible smaller outline.
type step struct {
	line int
	form form
}

// steps lists every line that the limits allow, by worth. After them come the link
// targets, which a ref makes dispensable, and the ends of long texts.
func (o *outline) steps() []step {
	var byTier [tiers][]int
	for i, t := range o.tiers() {
		if !o.lines[i].surplus || t <= controls {
			byTier[t] = append(byTier[t], i)
		}
	}
	order := slices.Concat(byTier[:]...)
	if limit := o.limits.Nodes; limit > 0 && len(order) > limit {
		order = order[:limit]
	}
	steps := make([]step, 0, len(order))
	var texts, targets []step
	for _, i := range order {
		switch l := o.lines[i]; {
		case !l.hasBriefForm():
			steps = append(steps, step{i, full})
		case l.URL != "":
			steps, targets = append(steps, step{i, brief}), append(targets, step{i, full})
		default:
			steps, texts = append(steps, step{i, brief}), append(texts, step{i, full})
		}
	}
	// Shortest first, so that one huge text does not shut out the rest.
	length := func(s step) int { return len(o.lines[s.line].Name) + len(o.lines[s.line].Value) }
	slices.SortStableFunc(texts, func(a, b step) int { return length(a) - length(b) })
	return slices.Concat(steps, targets, texts)
}

func (o *outline) tiers() []tier {
	focus := slices.IndexFunc(o.lines, func(l line) bool { return l.Is(Focused) && !l.Is(Scrollable) })
	ranked := make([]tier, len(o.lines))
	inDialog := make([]bool, len(o.lines))
	for i, l := range o.lines {
		inDialog[i] = l.interrupts() || l.parent >= 0 && inDialog[l.parent]
		switch {
		case i == focus, l.kind == page, l.interrupts():
			ranked[i] = urgent
		case o.isFarOption(l):
			ranked[i] = options
		case inDialog[i], focus >= 0 && max(i-focus, focus-i) <= focusReach:
			ranked[i] = nearby
		case l.Control:
			ranked[i] = controls
		case l.Verbatim, l.kind == heading, l.kind == widget, l.kind == region && l.Role != "listitem":
			ranked[i] = signs
		default:
			ranked[i] = prose
		}
	}
	return ranked
}

func (o *outline) isFarOption(l line) bool {
	return l.Role == "option" && !l.Is("selected") && (l.surplus || l.nth >= nearOptions)
}

// interrupts reports whether the node is a dialog or an alert.
func (n *Node) interrupts() bool {
	if n.kind != widget || n.Is("hidden") {
		return false
	}
	role := strings.ToLower(n.Role)
	return strings.Contains(role, "dialog") || strings.Contains(role, "alert") || strings.Contains(role, "sheet")
}
