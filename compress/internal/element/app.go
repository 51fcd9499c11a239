package element

import (
	"cmp"
	"strings"

	"github.com/winnow/winnow/compress/internal/screen"
)

// nameApp gives a dump the title of its window or its app, and finds the package
// with which most resource ids start, to state it once.
func nameApp(d *screen.Dump) {
	var window, app string
	uses := map[string]int{}
	walk(d.Nodes, func(n *screen.Node) {
		switch role := strings.ToLower(strings.TrimPrefix(n.Role, "AX")); {
		case role == "window" && window == "":
			window = n.Name
		case role == "application" && app == "":
			app = n.Name
		}
		if i := strings.Index(n.ID, ":id/"); i > 0 && !strings.HasPrefix(n.ID, "android:") {
			prefix := n.ID[:i+len(":id/")]
			if uses[prefix]++; uses[prefix] > uses[d.IDPrefix] {
				d.IDPrefix = prefix
			}
		}
	})
	d.Title = cmp.Or(window, app, d.Title, strings.TrimSuffix(d.IDPrefix, ":id/"))
}

func walk(nodes []*screen.Node, visit func(*screen.Node)) {
	for _, n := range nodes {
		visit(n)
		walk(n.Children, visit)
	}
}
