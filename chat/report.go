package chat

// A Report explains what one hook did to one request.
type Report struct {
	// Hook is the name of the hook's package, such as "contextmgr".
	Hook string `json:"hook"`
	// TokensBefore and TokensAfter are the request's size as the hook received
	// it and as it passed it on.
	TokensBefore int `json:"tokens_before"`
	TokensAfter  int `json:"tokens_after"`
	// Decisions has one entry for each message that the hook received, in order.
	Decisions []Decision `json:"decisions,omitempty"`

	// The context manager alone sets the rest.

	// Budget is the most that the request may hold, by the provider's count.
	Budget int `json:"budget,omitempty"`
	// Ratio turns the counts in this report into the provider's.
	Ratio float64 `json:"ratio,omitempty"`
	// Checkpoint names the checkpoint behind the view. It is empty before the first compaction.
	Checkpoint string `json:"checkpoint,omitempty"`
	// Compaction says why this call compacted. It is empty if it did not.
	Compaction string `json:"compaction,omitempty"`
	// Repairs lists the damage that was mended on the way.
	Repairs []Problem `json:"repairs,omitempty"`
}

// Action is what became of a message.
type Action string

// The actions.
const (
	Kept    Action = "kept"
	Shrunk  Action = "shrunk"  // cut, outlined, or quoted in part in the digest
	Dropped Action = "dropped" // at most a line of the digest mentions it
)

// A Decision says what became of one message, and why.
type Decision struct {
	Action       Action `json:"action"`
	Reason       string `json:"reason,omitempty"`
	TokensBefore int    `json:"tokens_before"`
	TokensAfter  int    `json:"tokens_after"`
}
