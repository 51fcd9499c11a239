package contextmgr

import (
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/tokens"
)

// counterProbe tells counters apart, by the count that they give it.
const counterProbe = "Winnow tells counters apart by 彼らの数え方: 1234567890 {\"a\":[]} naïveté"

// fingerprint identifies the settings that shape a checkpoint, as the caller
// gave them. It is part of every stored key, so a zero field adds nothing to it:
// a new field, or a new default, then leaves stored checkpoints in use. Functions
// cannot be compared, so they count by name or by presence.
func (c Config) fingerprint(counter tokens.Counter) chat.Fingerprint {
	var set strings.Builder
	add := func(name string, values ...float64) {
		for i, v := range values {
			if v != 0 {
				fmt.Fprintf(&set, "%q %d %g\n", name, i, v)
			}
		}
	}
	list := func(name string, values ...string) {
		for _, v := range values {
			if v != "" {
				add(name+" "+v, 1)
			}
		}
	}
	limits, screens := c.Limits, c.Screens.Limits
	add("size", float64(c.Window), float64(c.Reserve), float64(counter.Count(counterProbe)), c.Levels.Compact, c.Target, c.Recent)
	add("limits", float64(limits.Messages), float64(limits.CompactAt), float64(limits.TextChars), float64(limits.FieldChars))
	add("screens", float64(screens.Nodes), float64(screens.Depth), float64(screens.Children), float64(screens.WebElements), float64(screens.Actions))
	list("model", c.Model)
	list("force", c.Screens.Force...)
	list("never", c.Screens.Never...)
	list("guard", c.Guard.Tools...)
	list("reminder", c.Guard.Reminder)
	for _, rule := range c.Rules {
		add("rule "+rule.Name, rule.Weight)
	}
	for _, parser := range c.Screens.Parsers {
		list("parser", parser.Format)
	}
	if c.Screens.NoImages {
		add("no images", 1)
	}
	if c.Summarizer != nil {
		add("summarizer", 1)
	}
	return chat.System(set.String()).Fingerprint()
}
