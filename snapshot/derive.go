package snapshot

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/outcome"
)

// These bound the time that Derive takes. What lies further back would seldom
// find room among what is newer.
const (
	// maxSteps is how many calls are read, from the newest back.
	maxSteps = 300
	// readBudget is how many bytes of commands' output are searched for failures.
	// After that, only calls that change something are read.
	readBudget = 128 << 10
	// errorSteps is how many calls a failure stays recent for.
	errorSteps = 30
	// derivedVariables leaves room for the application's.
	derivedVariables = 10
)

// Derive reads the state of the task from a history, which it does not change.
// It understands tool calls, and agents that write their actions as text and
// get observations as user messages. It ignores reasoning and injected parts.
func Derive(messages []chat.Message) Snapshot {
	steps := exchanges(messages)
	d := deriver{names: names{}, worked: map[Action]bool{}, budget: readBudget}
	for age := range min(len(steps), maxSteps) {
		d.read(steps[len(steps)-1-age], age)
	}
	s := d.Snapshot
	slices.Reverse(s.Completed)
	slices.Reverse(s.Errors)
	slices.Reverse(s.Files)
	slices.Reverse(s.Tools)
	s.Goal = goal(messages)
	s.Tasks = boundTasks(d.names.tasks(messages, steps))
	s.Observations = observations(messages)
	return s
}

// A deriver fills a snapshot from the newest call back, so its lists are reversed.
type deriver struct {
	Snapshot
	names  names
	worked map[Action]bool // calls that a later attempt got through
	budget int
}

func (d *deriver) read(x chat.Exchange, age int) {
	c := d.names.parse(x.Call)
	if x.Result != nil && (c.effect == runs || c.effect == acts || c.effect == looks) {
		if d.budget <= 0 {
			return
		}
		if c.effect != looks {
			d.budget -= len(x.Result.Text())
		}
	}
	v, quote := judge(&c, x.Result)
	action := Action{Tool: brief(x.Call.Name, maxValue), Input: c.input, Result: quote}
	if age == 0 {
		d.Phase = phase(x.Call, &c, v)
	}
	d.noteTool(ToolState{Action: action, Failed: v == failed, Pending: v == unanswered})
	switch v {
	case unanswered:
		return
	case failed:
		d.noteError(action, age)
		return
	case confirmed:
		d.noteCompleted(action, &c)
	}
	d.worked[action.call()] = true
	for _, path := range slices.Backward(c.paths) {
		// A shell says nothing when a write works; an editor that says nothing may not have.
		d.noteFile(File{Path: path, Changed: c.effect == writes && (v == confirmed || quote == "" || c.command != "")})
	}
	d.noteVariables(&c, x.Result)
}

func phase(tc *chat.ToolCall, c *call, v verdict) string {
	_, finished := outcome.Finish(*tc)
	switch {
	case v == failed:
		return "handling an error"
	case finished:
		return "wrapping up"
	case c.isTest():
		return "testing"
	case c.effect == plans:
		return "planning"
	case c.effect == writes || c.effect == changes:
		return "making changes"
	case c.effect == reads || c.effect == looks:
		return "exploring"
	}
	return ""
}

func (d *deriver) noteTool(state ToolState) {
	if len(d.Tools) < maxTools && !slices.ContainsFunc(d.Tools, func(newer ToolState) bool { return newer.Tool == state.Tool }) {
		d.Tools = append(d.Tools, state)
	}
}

func (d *deriver) noteError(a Action, age int) {
	superseded := d.worked[a.call()] && a.Input != "" ||
		slices.ContainsFunc(d.Errors, func(newer Action) bool { return newer.Result == a.Result || newer.call() == a.call() && a.Input != "" })
	if age < errorSteps && len(d.Errors) < maxErrors && !superseded {
		d.Errors = append(d.Errors, a)
	}
}

func (d *deriver) noteCompleted(a Action, c *call) {
	sameCall := func(newer Action) bool { return newer.call() == a.call() }
	// Tests that passed and then failed do not pass; a payment made twice was made twice.
	superseded := slices.Contains(d.Completed, a) ||
		c.effect == runs && (slices.ContainsFunc(d.Errors, sameCall) || slices.ContainsFunc(d.Completed, sameCall))
	if len(d.Completed) < maxCompleted && !superseded {
		d.Completed = append(d.Completed, a)
	}
}

func (d *deriver) noteFile(f File) {
	if !f.Changed && path.Ext(f.Path) == "" && !strings.HasSuffix(f.Path, "file") {
		return // most likely a directory
	}
	if i := slices.IndexFunc(d.Files, func(newer File) bool { return newer.Path == f.Path }); i >= 0 {
		d.Files[i].Changed = d.Files[i].Changed || f.Changed
		return
	}
	if len(d.Files) == maxFiles && f.Changed { // it takes the place of the oldest that was only read
		for i, newer := range slices.Backward(d.Files) {
			if !newer.Changed {
				d.Files = slices.Delete(d.Files, i, i+1)
				break
			}
		}
	}
	if len(d.Files) < maxFiles {
		d.Files = append(d.Files, File{Path: clipped(f.Path), Changed: f.Changed})
	}
}

// noteVariables takes the ids that a call used, and those of what it made.
func (d *deriver) noteVariables(c *call, result *chat.ToolResult) {
	if len(d.Variables) >= derivedVariables {
		return
	}
	if c.effect == changes {
		gjson.Parse(result.Text()).ForEach(func(key, value gjson.Result) bool {
			if isVariable(d.names.words(key.Str), value) {
				d.noteVariable(key.Str, value.String())
			}
			return true
		})
	}
	for _, variable := range c.variables {
		d.noteVariable(variable[0], variable[1])
	}
}

func (d *deriver) noteVariable(name, value string) {
	name = clip(name, maxValue)
	if _, known := d.Variables[name]; known || len(d.Variables) >= derivedVariables {
		return
	}
	if d.Variables == nil {
		d.Variables = map[string]string{}
	}
	d.Variables[name] = clipped(value)
}
