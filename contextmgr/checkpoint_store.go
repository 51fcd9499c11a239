package contextmgr

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
	"github.com/winnow/winnow/store"
)

const (
	checkpointKind = "checkpoint"
	keyLength      = 32
	// firstLookup is how many of the newest rounds the first read of the store
	// asks about. Each further read asks about four times as many.
	firstLookup = 64
)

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
	for end, n := len(c.messages), firstLookup; end > 0; n *= 4 { // the first message ends a round
		lengths := c.roundEnds(end, n)
		end = lengths[len(lengths)-1] - 1
		records, err := c.space(s).Get(c.ctx, c.keys(lengths)...)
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

// roundEnds returns the lengths of up to n prefixes that end with a round, from end downward.
func (h *history) roundEnds(end, n int) []int {
	lengths := make([]int, 0, min(n, end))
	for ; end > 0 && len(lengths) < n; end-- {
		if end == len(h.messages) || h.messages[end].Role != chat.RoleTool {
			lengths = append(lengths, end)
		}
	}
	return lengths
}

// keys returns the store keys of prefixes, whose lengths must be falling. A key
// is the start of the SHA-256 hash of the seed and the messages' fingerprints.
func (h *history) keys(lengths []int) []string {
	hash, hashed := sha256.New(), 0
	hash.Write(h.seed[:])
	text, sum := make([]byte, len(lengths)*keyLength), make([]byte, 0, sha256.Size)
	for i, length := range slices.Backward(lengths) {
		for ; hashed < length; hashed++ {
			hash.Write(h.items[hashed].fingerprint[:])
		}
		hex.Encode(text[i*keyLength:], hash.Sum(sum)[:keyLength/2])
	}
	keys, all := make([]string, len(lengths)), string(text)
	for i := range keys {
		keys[i] = all[i*keyLength : (i+1)*keyLength]
	}
	return keys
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
	cp.key = strings.Clone(record.Key)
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
