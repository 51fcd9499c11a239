package compress

import (
	"image"
	"slices"

	"github.com/winnow/winnow/compress/internal/screen"
)

// A Parser reads a screen format of your own. What it returns is outlined and
// fitted like the built-in formats.
type Parser struct {
	// Format names the format, for [Result.Format].
	Format string
	// Parse reads text, and reports false if that is not in its format. It sees
	// every payload, so it should refuse quickly. It must be safe for concurrent
	// use, and always give the same answer for the same text.
	Parse func(text string) (Dump, bool)
}

// A Dump is a parsed screen.
type Dump struct {
	Title, URL string
	Nodes      []Node
	// Before and After are the text around the dump. They are kept as they are.
	Before, After string
}

// A Node is one visible element of a screen. Every field is optional.
type Node struct {
	Role  string // such as "button" or "heading"
	Name  string // the label or the text
	Value string // what a field holds
	URL   string // a link's target
	// Ref is the id by which the agent addresses the node. A control without one
	// is shown with the centre of its Bounds.
	Ref    string
	Bounds image.Rectangle
	// States are shown as they are: "checked", "disabled", "level=2". A node that
	// is "focused" is the last to be cut.
	States []string
	// Control marks a node that the agent can act on. The usual roles, such as
	// "button" and "textbox", imply it.
	Control bool
	// Password hides Value.
	Password bool
	Children []Node
}

func (p Parser) read(text string) (screen.Dump, bool) {
	if p.Parse == nil {
		return screen.Dump{}, false
	}
	d, ok := p.Parse(text)
	if !ok {
		return screen.Dump{}, false
	}
	nodes, ok := convert(d.Nodes, 0)
	return screen.Dump{Format: p.Format, Title: d.Title, URL: d.URL, Before: d.Before, After: d.After, Nodes: nodes}, ok
}

// convert copies nodes, since rendering changes them. It fails if they nest too deep.
func convert(nodes []Node, depth int) ([]*screen.Node, bool) {
	if depth > screen.MaxDepth {
		return nil, false
	}
	out := make([]*screen.Node, len(nodes))
	for i, n := range nodes {
		children, ok := convert(n.Children, depth+1)
		if !ok {
			return nil, false
		}
		out[i] = &screen.Node{
			Role: n.Role, Name: n.Name, Value: n.Value, URL: n.URL, Ref: n.Ref, Bounds: n.Bounds,
			States: slices.Clone(n.States), Control: n.Control, Password: n.Password, Children: children,
		}
	}
	return out, true
}
