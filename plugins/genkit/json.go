package winnowgenkit

import (
	"encoding/json"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
	"sync"
)

const (
	// jsonCacheBytes bounds one middleware's cache. It is enough for about eight
	// histories of 2 MB at a time; beyond that, each call encodes its own again.
	jsonCacheBytes = 32 << 20
	// entryOverhead is about what a map spends on one entry.
	entryOverhead = 96
	// maxHashDepth stops the walk of a cyclic value, which package json then refuses.
	maxHashDepth = 100
)

func encodeJSON(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

// A jsonCache remembers the JSON of tool inputs and outputs, which Genkit holds
// as maps and sends again on every turn. Hashing one is many times faster than
// encoding it. The key is the content, never an address, so a value that is
// changed in place cannot meet its old JSON.
//
// There are two generations: when the young one is full, the old one is dropped.
type jsonCache struct {
	seed            maphash.Seed
	salt            [2]uint64
	generationBytes int

	mu         sync.RWMutex
	young, old map[jsonKey]string
	youngBytes int
}

// A jsonKey holds the user, so that not even a collision can cross to another.
type jsonKey struct {
	user string
	hash uint64
}

func newJSONCache(maxBytes int) *jsonCache {
	return &jsonCache{seed: maphash.MakeSeed(), salt: [2]uint64{rand.Uint64(), rand.Uint64()}, generationBytes: maxBytes / 2}
}

// encode returns value as JSON. A nil cache only encodes.
func (c *jsonCache) encode(user string, value any) (string, error) {
	if c == nil {
		return encodeJSON(value)
	}
	hash, ok := c.hash(value, maxHashDepth)
	if !ok {
		return encodeJSON(value)
	}
	key := jsonKey{user, hash}
	c.mu.RLock()
	text, young := c.young[key]
	if !young {
		text, ok = c.old[key]
	}
	c.mu.RUnlock()
	if young {
		return text, nil
	}
	if !ok {
		var err error
		if text, err = encodeJSON(value); err != nil {
			return "", err
		}
	}
	c.put(key, text)
	return text, nil
}

func (c *jsonCache) put(key jsonKey, text string) {
	size := len(text) + len(key.user) + entryOverhead
	if size > c.generationBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.youngBytes+size > c.generationBytes {
		c.old, c.young, c.youngBytes = c.young, map[jsonKey]string{}, 0
	}
	c.young[key] = text
	c.youngBytes += size
}

// Tags keep values of different types from hashing alike.
const (
	tagNull = iota + 1
	tagBool
	tagFloat
	tagInt
	tagArray
	tagObject
)

// hash covers the types that JSON decodes to, and int. It reports false for any other.
func (c *jsonCache) hash(value any, depth int) (sum uint64, ok bool) {
	switch value := value.(type) {
	case string:
		return maphash.Comparable(c.seed, value), true
	case float64:
		return c.mix(tagFloat, math.Float64bits(value)), true
	case int:
		return c.mix(tagInt, uint64(value)), true
	case bool:
		if value {
			sum = 1
		}
		return c.mix(tagBool, sum), true
	case nil:
		return c.mix(tagNull, 0), true
	case []any:
		for _, item := range value {
			if depth == 0 {
				return 0, false
			}
			h, ok := c.hash(item, depth-1)
			if !ok {
				return 0, false
			}
			sum = c.mix(sum, h)
		}
		return c.mix(tagArray, sum), value != nil
	case map[string]any:
		for key, member := range value {
			if depth == 0 {
				return 0, false
			}
			h, ok := c.hash(member, depth-1)
			if !ok {
				return 0, false
			}
			sum += c.mix(maphash.Comparable(c.seed, key), h) // a sum, since members come in any order
		}
		return c.mix(tagObject, sum), value != nil
	}
	return 0, false
}

// mix hashes an ordered pair. It is inlined, which matters for a table of small values.
func (c *jsonCache) mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^c.salt[0], b^c.salt[1])
	return hi ^ lo
}
