package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
)

const (
	firstOrder = 7001
	perPage    = 25
	heldOrder  = 7342
)

var browserTools = []chat.Tool{
	{Name: "snapshot", Description: "Show the page.", Parameters: json.RawMessage(`{"type":"object"}`)},
	{Name: "click", Description: "Click an element, and show the page.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"ref":{"type":"string"}},"required":["ref"]}`)},
}

var customers = []string{"Harbour Stores", "Glen Bakery", "North Pier Cafe", "Island Cycles", "Moor Farm", "Quay Books", "Loch Garage"}

// A site is a shop's order list, open in a browser.
type site struct {
	page     int
	order    int // the one that is open, or 0
	released bool

	tree    strings.Builder
	refs    int               // never reused, so that a ref from an old snapshot fails
	onClick map[string]func() // of the newest snapshot
}

func (s *site) run(call chat.ToolCall) chat.Message {
	if call.Name == "click" {
		var args struct{ Ref string }
		if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
			return chat.ErrorResult(call, err)
		}
		click, ok := s.onClick[args.Ref]
		if !ok {
			return chat.ErrorResult(call, fmt.Errorf("nothing to click at %q: take a new snapshot", args.Ref))
		}
		click()
	}
	return chat.Result(call, s.snapshot())
}

func (s *site) snapshot() string {
	s.tree.Reset()
	s.onClick = map[string]func(){}
	s.node(0, "generic", nil)
	s.node(1, "banner", nil)
	s.node(2, "generic", nil)
	s.link(3, "Orders", "/orders", func() { s.page, s.order = 0, 0 })
	s.node(1, "main", nil)
	title, path := fmt.Sprint("Orders, page ", s.page+1), fmt.Sprint("/orders?page=", s.page+1)
	if s.order != 0 {
		title, path = fmt.Sprint("Order ", s.order), fmt.Sprint("/orders/", s.order)
	}
	s.node(2, fmt.Sprintf("heading %q [level=1]", title), nil)
	if s.order != 0 {
		s.drawOrder()
	} else {
		s.drawList()
	}
	return fmt.Sprintf("- Page URL: https://shop.example%s\n- Page Title: %s\n- Page Snapshot:\n```yaml\n%s```\n", path, title, &s.tree)
}

func (s *site) drawList() {
	s.node(2, "table", nil)
	s.node(3, "rowgroup", nil)
	for i := range perPage {
		order := firstOrder + s.page*perPage + i
		name, customer := fmt.Sprint("Order ", order), customers[order%len(customers)]
		s.node(4, fmt.Sprintf(`row "%s %s %s"`, name, customer, s.status(order)), nil)
		s.node(5, fmt.Sprintf("cell %q", name), nil)
		s.link(6, name, fmt.Sprint("/orders/", order), func() { s.order = order })
		s.node(5, fmt.Sprintf("cell %q", customer), nil)
		s.node(5, fmt.Sprintf("cell %q", s.status(order)), nil)
	}
	s.node(2, `button "Next page"`, func() { s.page++ })
}

func (s *site) drawOrder() {
	s.node(2, "generic", nil)
	switch {
	case s.order != heldOrder:
		s.node(3, fmt.Sprintf("status %q", s.status(s.order)), nil)
	case s.released:
		s.node(3, fmt.Sprintf(`status "Order %d was released."`, s.order), nil)
	default:
		s.node(3, `button "Release"`, func() { s.released = true })
	}
}

func (s *site) status(order int) string {
	if order == heldOrder && !s.released {
		return "On hold"
	}
	return "Shipped"
}

// node adds a line to the snapshot. If click is not nil, the node can be clicked.
func (s *site) node(depth int, text string, click func()) {
	s.refs++
	ref, cursor := fmt.Sprint("e", s.refs), ""
	if click != nil {
		s.onClick[ref], cursor = click, " [cursor=pointer]"
	}
	fmt.Fprintf(&s.tree, "%s- %s [ref=%s]%s:\n", strings.Repeat("  ", depth), text, ref, cursor)
}

func (s *site) link(depth int, name, url string, click func()) {
	s.node(depth, fmt.Sprintf("link %q", name), click)
	fmt.Fprintf(&s.tree, "%s- /url: %s\n", strings.Repeat("  ", depth+1), url)
}
