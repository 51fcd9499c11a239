package chat

import (
	"errors"
	"fmt"
)

// ErrNoMessages is the error for a history with nothing in it.
var ErrNoMessages = errors.New("the history has no messages: add a user message")

// A Problem is something in a history that a provider would reject.
type Problem struct {
	// Index is the message's place in the history that was given.
	Index int    `json:"index"`
	What  string `json:"what"`
}

func (p Problem) Error() string { return fmt.Sprintf("message %d: %s", p.Index, p.What) }

// Validate returns nil if [Repair] would leave messages alone. Otherwise its
// error joins a [Problem] for each fault.
func Validate(messages []Message) error {
	if len(messages) == 0 {
		return ErrNoMessages
	}
	_, problems := Repair(messages)
	errs := make([]error, len(problems))
	for i, p := range problems {
		errs[i] = p
	}
	return errors.Join(errs...)
}

// Repair returns messages in a shape that providers accept, and what was wrong.
// It applies [RepairMessage] to each message and then [RepairOrder]. Sound
// input is returned as it is, and the input is never changed.
func Repair(messages []Message) ([]Message, []Problem) {
	var problems []Problem
	mended := messages
	for i, m := range messages {
		fixed, faults := RepairMessage(m)
		if len(faults) == 0 {
			continue
		}
		if len(problems) == 0 {
			mended = append([]Message(nil), messages...)
		}
		mended[i] = fixed
		for _, what := range faults {
			problems = append(problems, Problem{i, what})
		}
	}
	ordered, _, more := RepairOrder(mended)
	return ordered, append(problems, more...)
}
