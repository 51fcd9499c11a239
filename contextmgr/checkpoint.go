package contextmgr

import "fmt"

const checkpointVersion = 1

// A checkpoint is the outcome of one compaction. Its JSON is a stored format.
// Indexes count the conversation's messages, without the system's. Once stored,
// a checkpoint is shared and never changed.
type checkpoint struct {
	Version int `json:"version"`
	// Covers is the number of messages that the compaction saw, and Recent the
	// index at which its recent window starts.
	Covers int `json:"covers"`
	Recent int `json:"recent"`
	// Fates has a letter for each covered message.
	Fates  string      `json:"fates"`
	Cuts   map[int]cut `json:"cuts,omitempty"`
	Quoted map[int]int `json:"quoted,omitempty"` // tokens of the digest that quote each message

	Digest       string `json:"digest,omitempty"`
	DigestTokens int    `json:"digest_tokens,omitempty"`
	// Pins is a fingerprint of the pinned facts, which are themselves not stored.
	Pins string `json:"pins,omitempty"`
	// Revision counts the earlier checkpoints of the same messages.
	Revision int `json:"revision,omitempty"`

	lessons

	key string
}

// lessons are what each checkpoint hands on to the next.
type lessons struct {
	// Summary is the model's account of the first Summarized messages.
	Summary    string `json:"summary,omitempty"`
	Summarized int    `json:"summarized,omitempty"`
	// Ceiling is the limit that a rejection named for CeilingModel, in our count.
	Ceiling      int    `json:"ceiling,omitempty"`
	CeilingModel string `json:"ceiling_model,omitempty"`
	// Reasoning is "keep" or "drop" if a rejection overruled the profile.
	Reasoning string `json:"reasoning,omitempty"`
	// Unsigned is the number of messages whose signatures Gemini has refused.
	Unsigned int `json:"unsigned,omitempty"`
}

// noCheckpoint stands for the time before the first compaction.
var noCheckpoint = &checkpoint{}

func (cp *checkpoint) fate(i int) fate { return fate(cp.Fates[i]) }

func (cp *checkpoint) name() string {
	if cp.key == "" {
		return ""
	}
	return fmt.Sprintf("%s.%d", cp.key[:12], cp.Revision)
}

func (cp *checkpoint) newerThan(o *checkpoint) bool {
	return cp.Covers > o.Covers || cp.Covers == o.Covers && cp.Revision > o.Revision
}
