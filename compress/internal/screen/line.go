package screen

import (
	"image"
	"strconv"
	"strings"

	"github.com/winnow/winnow/compress/internal/fit"
)

// write puts a node on one line:
//
//	ref role "name" ("detail") = "value" #id @x,y states url
//
// Quotes inside a text are not escaped, so that it can be copied as it stands.
// A brief line has only the start of a long text, and no URL if it has a ref.
func (n *Node) write(out *strings.Builder, brief bool) {
	shown := func(s string) string {
		if start := fit.Opening(s); brief && len(start) < len(s) {
			return start + "…"
		}
		return s
	}
	if n.Verbatim {
		out.WriteString(shown(n.Name))
		return
	}
	start := out.Len()
	word := func(before, s, after string) {
		if s == "" {
			return
		}
		if out.Len() > start {
			out.WriteByte(' ')
		}
		out.WriteString(before)
		out.WriteString(shown(oneLine(s)))
		out.WriteString(after)
	}
	word("", n.Ref, "")
	if !n.kind.mute() || n.Name == "" {
		word("", n.Role, "")
	}
	word(`"`, n.Name, `"`)
	word(`("`, n.Detail, `")`)
	word(`= "`, n.Value, `"`)
	if n.Control {
		word("#", n.ID, "")
	}
	if n.showsPosition() {
		centre := n.Bounds.Min.Add(n.Bounds.Max).Div(2)
		word("@", strconv.Itoa(centre.X)+","+strconv.Itoa(centre.Y), "")
	}
	for _, state := range n.States {
		word("", state, "")
	}
	word("actions=", strings.Join(n.Actions, ","), "")
	if (!brief || n.Ref == "") && (brief || n.URL != n.Name) {
		word("", n.URL, "")
	}
}

func (n *Node) showsPosition() bool {
	return n.Bounds != image.Rectangle{} && (n.Control || n.Name != "" || len(n.Children) == 0)
}

// hasBriefForm reports whether the brief line lacks anything.
func (n *Node) hasBriefForm() bool {
	long := func(s string) bool { return len(fit.Opening(s)) < len(s) }
	return n.URL != "" && n.Ref != "" || long(n.Name) || long(n.Detail) || long(n.Value) || long(n.URL)
}
