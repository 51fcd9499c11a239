package chat

import "time"

// EventKind says what an [Event] is about.
type EventKind string

// The kinds of event. Later releases may add more.
const (
	EventView       EventKind = "view"       // a hook passed a request on: Report, Duration
	EventLevel      EventKind = "level"      // a conversation crossed the level named by Detail: Tokens, Budget
	EventCompaction EventKind = "compaction" // a checkpoint was made, for the reason in Detail: Report, Duration
	EventSummary    EventKind = "summary"    // a summariser finished: Tokens, Duration
	EventUsage      EventKind = "usage"      // a provider reported Usage
	EventRetry      EventKind = "retry"      // a provider rejected a request with Err, and it is sent again
	EventFailure    EventKind = "failure"    // the step named by Detail failed with Err, and the call went on without it
	EventNotice     EventKind = "notice"     // something that the developer should know, in Detail
)

// An Event is something that a hook did or met. Only Err can hold message content.
type Event struct {
	Kind EventKind
	// Hook is the name of the hook's package, such as "contextmgr".
	Hook  string
	Scope Scope
	Model string
	// Detail is a short fixed phrase, fit for a metric's label.
	Detail string

	Tokens   int
	Budget   int
	Usage    Usage
	Duration time.Duration
	Report   *Report
	Err      error
}
