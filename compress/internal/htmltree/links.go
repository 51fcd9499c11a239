package htmltree

import (
	"strings"

	"github.com/winnow/winnow/compress/internal/screen"
)

// A sign has to be explained and then read, so it is used only where it pays.
const (
	minSiteLinks = 12 // links to one site, before its address gives way to "~"
	minRepeated  = 16 // bytes of a target, before a repeat of it gives way to "^"
)

// links shortens the targets of a page's links, so that each can be had back exactly.
type links struct {
	uses    map[string]int    // of each site
	site    string            // the one with most uses
	targets map[string]string // of the last link with each label

	tilde, caret bool // the signs that were written
}

// count notes a target. Every one is counted before any is shortened.
func (l *links) count(target string) {
	site := siteOf(target)
	if site == "" {
		return
	}
	if l.uses == nil {
		l.uses = map[string]int{}
	}
	if l.uses[site]++; l.uses[site] > l.uses[l.site] {
		l.site = site
	}
}

// siteOf returns the part of an absolute URL before its path, or "" if it has no path.
func siteOf(target string) string {
	scheme, rest, _ := strings.Cut(target, "//")
	host, _, hasPath := strings.Cut(rest, "/")
	if !hasPath || scheme != "https:" && scheme != "http:" || strings.ContainsAny(host, "?# \t\r\n") {
		return ""
	}
	return target[:len(scheme)+len("//")+len(host)]
}

// shorten rewrites the target of n, if it has one. It takes nodes in reading order.
func (l *links) shorten(n *screen.Node) {
	target, label := n.URL, n.Name
	if label == "" && len(n.Children) == 1 {
		label = n.Children[0].Name
	}
	switch {
	case target == "":
		return
	case target == label: // the outline writes it once
	case label != "" && len(target) >= minRepeated && l.targets[label] == target:
		n.URL, l.caret = "^", true
	case l.uses[l.site] >= minSiteLinks && siteOf(target) == l.site:
		n.URL, l.tilde = "~"+target[len(l.site):], true
	}
	if l.targets == nil {
		l.targets = map[string]string{}
	}
	l.targets[label] = target
}

func (l *links) legend() []string {
	var notes []string
	if l.tilde {
		notes = append(notes, "~/ is "+l.site+"/")
	}
	if l.caret {
		notes = append(notes, "^ is the target last given for that label")
	}
	return notes
}
