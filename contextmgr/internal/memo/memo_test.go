package memo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/winnow/winnow/contextmgr/internal/memo"
)

func TestCacheStaysWithinItsBoundAndKeepsWhatIsUsed(t *testing.T) {
	const maxBytes, valueBytes, values = 1 << 20, 1000, 10_000
	c := memo.New[int](maxBytes)
	for i := range values {
		c.Put(memo.Key{Hash: uint64(i)}, i, valueBytes)
		_, ok := c.Get(memo.Key{Hash: 0})
		assert.True(t, ok, "the value in constant use, after %d others", i)
	}
	held := 0
	for i := range values {
		if v, ok := c.Get(memo.Key{Hash: uint64(i)}); ok {
			assert.Equal(t, i, v)
			held++
		}
	}
	assert.LessOrEqual(t, held*valueBytes, maxBytes)
}

func TestCacheKeepsOwnersApart(t *testing.T) {
	c := memo.New[string](1 << 20)
	c.Put(memo.Key{Owner: 1, Hash: 7}, "mine", 4)
	_, ok := c.Get(memo.Key{Owner: 2, Hash: 7})
	assert.False(t, ok)
}

func TestCacheRefusesAValueLargerThanItself(t *testing.T) {
	c := memo.New[string](1 << 20)
	c.Put(memo.Key{}, "huge", 2<<20)
	_, ok := c.Get(memo.Key{})
	assert.False(t, ok)
}
