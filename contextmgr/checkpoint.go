package contextmgr

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
	"github.com/winnow/winnow/store"
)

const (
	checkpointKind    = "checkpoint"
	checkpointVersion = 1
	// firstLookup is how many of the newest rounds the first read of the store
	// asks about. Each further read asks about four times as many.
	firstLookup = 128
)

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
	// Ceiling is a budget lower than the configured one, that a rejection taught.
	Ceiling int `json:"ceiling,omitempty"`
	// Reasoning is "keep" or "drop" if a rejection overruled the profile.
	Reasoning string `json:"reasoning,omitempty"`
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

const keyLength = 32

func appendKey(b []byte, prefix *chat.Fingerprint) []byte {
	return hex.AppendEncode(b, prefix[:keyLength/2])
}

type checkpoints struct {
	decoded *memo.Cache[*checkpoint]
	// spare holds what the store would not take, so that an outage does not
	// cause a compaction, and a cache miss, on every call.
	spare     *store.Store
	spareUsed atomic.Bool
}

func (c *call) space(s *store.Store) store.Space {
	return s.SessionSpace(c.scope.User, c.scope.Session, checkpointKind)
}

// latest returns the newest checkpoint that covers a prefix of the history.
func (c *call) latest() *checkpoint {
	cp := c.search(c.m.cfg.Store)
	if c.m.checkpoints.spareUsed.Load() {
		if spare := c.search(c.m.checkpoints.spare); spare.newerThan(cp) {
			return spare
		}
	}
	return cp
}

func (c *call) search(s *store.Store) *checkpoint {
	for end, n := len(c.messages), firstLookup; end > 0; n *= 4 {
		var keys []string
		keys, end = c.keys(end, n)
		records, err := c.space(s).Get(c.ctx, keys...)
		if err != nil {
			c.m.events.Fail(c.ctx, "read checkpoint", err)
			break
		}
		for _, record := range records {
			cp, err := c.decode(record)
			if err == nil {
				return cp
			}
			c.m.events.Fail(c.ctx, "read checkpoint", err)
		}
	}
	return noCheckpoint
}

// keys returns the keys of up to n prefixes that end with a round, from the one
// of length end downward, and the length to go on from.
func (c *call) keys(end, n int) ([]string, int) {
	text := make([]byte, 0, min(n, end)*keyLength)
	for ; end > 0 && len(text) < cap(text); end-- {
		if end == len(c.messages) || c.messages[end].Role != chat.RoleTool {
			text = appendKey(text, &c.items[end-1].prefix)
		}
	}
	keys := make([]string, 0, len(text)/keyLength)
	for all := string(text); all != ""; all = all[keyLength:] {
		keys = append(keys, all[:keyLength])
	}
	return keys, end
}

func (c *call) decode(record store.Record) (*checkpoint, error) {
	key := memo.Key{Owner: c.owner, Hash: c.m.hasher().text(record.Key).bytes(record.Value).sum}
	if cp, ok := c.m.checkpoints.decoded.Get(key); ok {
		return cp, nil
	}
	cp := new(checkpoint)
	if err := json.Unmarshal(record.Value, cp); err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", record.Key, err)
	}
	if cp.Version != checkpointVersion {
		return nil, fmt.Errorf("checkpoint %s has format %d, and this release reads %d: upgrade Winnow", record.Key, cp.Version, checkpointVersion)
	}
	if cp.Covers < 1 || cp.Covers > len(c.messages) || len(cp.Fates) != cp.Covers || !cp.fate(0).kept() ||
		cp.Recent < 0 || cp.Recent > cp.Covers || cp.Summarized < 0 || cp.Summarized > cp.Covers {
		return nil, fmt.Errorf("checkpoint %s does not match the history", record.Key)
	}
	cp.key = string(appendKey(nil, &c.items[cp.Covers-1].prefix))
	c.m.checkpoints.decoded.Put(key, cp, 2*len(record.Value))
	return cp, nil
}

// save stores cp, unless another replica has stored a checkpoint of the same
// messages in the meantime that suits this call. It returns the one to use.
func (c *call) save(cp *checkpoint, suits func(*checkpoint) bool) *checkpoint {
	winner, err := c.saveIn(c.m.cfg.Store, cp, suits)
	if err == nil {
		return winner
	}
	c.m.events.Fail(c.ctx, "write checkpoint", err)
	c.m.checkpoints.spareUsed.Store(true)
	if winner, err = c.saveIn(c.m.checkpoints.spare, cp, suits); err != nil {
		return cp // it is then made again by the next call
	}
	return winner
}

func (c *call) saveIn(s *store.Store, cp *checkpoint, suits func(*checkpoint) bool) (*checkpoint, error) {
	const attempts = 4
	var version int64
	for range attempts {
		value, err := json.Marshal(cp)
		if err != nil {
			return nil, err
		}
		if _, err = c.space(s).Swap(c.ctx, cp.key, version, value); !errors.Is(err, store.ErrConflict) {
			return cp, err
		}
		records, err := c.space(s).Get(c.ctx, cp.key)
		if err != nil {
			return nil, err
		}
		if version = 0; len(records) == 0 {
			continue
		}
		version = records[0].Version
		if rival, err := c.decode(records[0]); err == nil && rival.Revision >= cp.Revision {
			if suits(rival) {
				return rival, nil
			}
			cp.Revision = rival.Revision + 1
		}
	}
	return nil, fmt.Errorf("checkpoint %s keeps changing: %w", cp.key, store.ErrConflict)
}
