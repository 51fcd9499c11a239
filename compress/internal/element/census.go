package element

import (
	"strings"

	"github.com/winnow/winnow/compress/internal/screen"
)

// A census counts the evidence that a tree is a screen.
type census struct {
	labelled, convincing int
	placed               int  // labelled, and with a position or a known role
	page                 bool // a node is the root of a web page
}

func (c *census) add(e *element) {
	if e.isLabelled() {
		c.labelled++
		if _, placed := e.box.rectangle(); placed || screen.IsRole(e.role()) && !e.classIsType {
			c.placed++
		}
	}
	if e.isConvincing() {
		c.convincing++
	}
	c.page = c.page || strings.HasSuffix(e.node.Role, "WebArea")
}

func (c *census) isScreen(force bool) bool {
	return c.page || c.convincing >= 2 && c.convincing*3 >= c.labelled || force && c.placed > 0 && c.placed*2 >= c.labelled
}

// isLabelled reports whether the element has anything by which a node is known.
func (e *element) isLabelled() bool {
	return e.text != "" || e.label != "" || e.title != "" || e.name != "" || e.class != "" || e.node.Role != ""
}

// isConvincing reports whether only a screen would have this element. Drawings,
// dashboards and scanned pages also have things with a text and a position.
func (e *element) isConvincing() bool {
	_, placed := e.box.rectangle()
	toolkit := e.node.Role + e.class
	switch {
	case strings.HasPrefix(toolkit, "android.") || strings.HasPrefix(toolkit, "XCUIElementType") || strings.HasPrefix(toolkit, "AX"):
		return placed || e.native || e.stateful
	case screen.IsRole(e.role()) && !e.classIsType:
		if placed {
			return e.node.Role != "" || e.stateful || e.native
		}
		return e.native && (e.node.Role != "" || e.node.Control) || e.node.Ref != "" && screen.IsControl(e.node.Role)
	}
	return placed && e.native
}
