// Package digest writes the message that stands in for what a compaction removed.
//
// A digest is a ledger of earlier steps, with the lines of them that the agent
// is most likely to use again quoted exactly, and the paths, ids and symbols
// that would otherwise be out of view. It shows no line twice.
package digest

import "github.com/winnow/winnow/tokens"

// Kind says whose step it is.
type Kind int

// The kinds of step.
const (
	User  Kind = iota // a person said something
	Other             // another agent or the environment did
	Agent             // the agent itself did
	Call              // the agent called a tool, which answered
)

// A Step is one entry of the history.
type Step struct {
	Kind Kind
	Name string // of the tool or the sender
	Age  int    // in rounds; 0 is the newest
	// InView says that the view holds the step, whole or cut.
	InView bool
	Texts  []Text

	Score   float64
	Failed  bool
	KeyLine string // is quoted before any other line
}

// A Text is part of a step: what was said, a call's arguments, or its output.
type Text struct {
	Message   int // index in the history
	Handle    string
	Arguments bool
	// Full is the text, and Shown what the view holds of it.
	Full, Shown string
	// Media is the MIME type, if this is media and not text.
	Media string
	// Screen is the title and URL of a UI dump.
	Screen     string
	Superseded bool
}

// Input is all that a digest is made from.
type Input struct {
	Counter   tokens.Counter
	MaxTokens int
	// MaxTextChars, if set, bounds what is quoted of one text.
	MaxTextChars int
	// Recall names the tool that resolves handles, if the model has it.
	Recall string
	// Clean, if set, is applied to the whole digest, and Reminder ends it.
	Clean    func(string) string
	Reminder string

	// Answered says that old user messages follow the digest without their replies.
	Answered bool

	State, Summary string
	Steps          []Step // the whole history, oldest first
}

// Output is a digest, and what it holds of each message, by index.
type Output struct {
	// Text is at most MaxTokens, and empty if not even its heading fits.
	Text   string
	Tokens int
	Quoted map[int]int // tokens
	Listed map[int]bool
}

// Build writes the digest. The same input always gives the same output.
func Build(in Input) Output {
	d := &draft{Input: in}
	d.read()
	d.rankLines()
	d.rankNames()
	// The parts are priced one by one, which can fall a little short of their
	// price together.
	for room := in.MaxTokens - d.frameTokens(); room >= 0; {
		d.choose(room)
		out := d.render()
		out.Tokens = in.Counter.Count(out.Text)
		over := out.Tokens - in.MaxTokens
		if over <= 0 {
			return out
		}
		room -= over + room/100
	}
	if in.State != "" || in.Summary != "" {
		in.State, in.Summary = "", ""
		return Build(in)
	}
	return Output{}
}

// A draft is a digest being written: read, rank, choose, render.
type draft struct {
	Input
	sources []source // newest first
	lines   []line
	entries []entry // one for each step

	seen     index[words]
	names    index[name]
	terms    terms
	mentions []*term // the terms of all lines, in order
	files    map[string]*file

	order  []int32 // the lines worth quoting, best first
	unseen []*name // the names that are not in view; once ranked, best first

	// round counts the attempts at choosing. What the current one took carries its number.
	round      int
	introduced map[string]bool // the paths that the ledger has written out
}
