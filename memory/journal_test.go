package memory_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory"
	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/driver"
)

var errDown = errors.New("the store is down")

// A flakyDriver keeps the one log that these tests use, and fails as it is told.
type flakyDriver struct {
	driver.Driver // nil: memory needs nothing else
	end           driver.Cursor
	entries       []driver.Entry

	down, hung, readOnly, cannotErase bool
	// losesReplies makes an append take effect and yet fail, as when a connection breaks.
	losesReplies bool
}

func openFlaky(t *testing.T) (*flakyDriver, *store.Store) {
	d := &flakyDriver{}
	return d, must(store.Open(t.Context(), d, store.Config{}))
}

func (*flakyDriver) Get(context.Context, string, []string) ([]driver.Record, error) { return nil, nil }
func (*flakyDriver) Swap(context.Context, string, int64, driver.Record) error       { return nil }

func (d *flakyDriver) Read(ctx context.Context, _ string, seq int64, _ int) ([]driver.Entry, driver.Cursor, error) {
	if d.hung {
		<-ctx.Done()
	}
	if d.down || d.hung {
		return nil, driver.Cursor{}, errDown
	}
	return slices.DeleteFunc(slices.Clone(d.entries), func(e driver.Entry) bool { return e.Seq <= seq }), d.end, nil
}

func (d *flakyDriver) Append(_ context.Context, _ string, id int64, next func(driver.Cursor) ([]driver.Entry, error)) error {
	if d.readOnly {
		return store.ErrFull
	}
	entries, err := next(d.end)
	if err != nil {
		return err
	}
	d.entries, d.end = append(d.entries, entries...), driver.Cursor{Log: cmp.Or(d.end.Log, id), Seq: entries[len(entries)-1].Seq}
	if d.losesReplies {
		return errDown
	}
	return nil
}

func (d *flakyDriver) Rewrite(_ context.Context, _ string, _ int64, erased []driver.Entry) error {
	if d.cannotErase {
		return errDown
	}
	d.entries = slices.DeleteFunc(d.entries, func(e driver.Entry) bool {
		return slices.ContainsFunc(erased, func(x driver.Entry) bool { return x.Seq == e.Seq })
	})
	return nil
}

func TestAStoreThatIsDownStopsNoCallAndLosesNoTurn(t *testing.T) {
	for name, fault := range map[string]func(*flakyDriver) *bool{
		"down": func(d *flakyDriver) *bool { return &d.down },
		"hung": func(d *flakyDriver) *bool { return &d.hung },
		"full": func(d *flakyDriver) *bool { return &d.readOnly },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var events log
				d, db := openFlaky(t)
				m := open(t, memory.Config{Store: db, OnEvent: events.add})
				tell(m, "I live in Lisbon")
				c := talk{hook: m, ctx: in("s")}
				first := c.say("Where do I live?", "Lisbon.")

				*fault(d) = true
				second := c.say("I live in Porto now", "Nice.")
				assert.Equal(t, first, second[:1], "the old attachment stays")
				assert.Empty(t, attached(second[2]), "and none is shown that could not be repeated")
				assert.Equal(t, []string{"failure recall", "failure learn"}, events.all())

				*fault(d) = false
				assert.Equal(t, []string{"I live in Lisbon"}, current(m, memory.Facts), "what was not stored is not believed")
				assert.Equal(t, second, c.say("Thanks", "Welcome.")[:3])
				assert.Equal(t, []string{"I live in Porto now"}, current(m, memory.Facts))
				assert.Len(t, current(m, memory.Turns), 8)
			})
		})
	}
}

func TestAWriteWhoseReplyWasLostIsNotMadeTwice(t *testing.T) {
	d, db := openFlaky(t)
	m := open(t, memory.Config{Store: db})
	messages := task("I live in Lisbon", "lookup")
	d.losesReplies = true
	_, err := m.Learn(in("s"), memory.Interaction{Messages: messages})
	require.ErrorIs(t, err, errDown)
	d.losesReplies = false
	assert.Empty(t, learn(m, "s", messages...))
	assert.Len(t, current(m, memory.Turns), 2)
}

func TestAForgettingThatWasCutShortIsFinishedByAnotherReplica(t *testing.T) {
	d, db := openFlaky(t)
	m := open(t, memory.Config{Store: db})
	fact := remember(m, "Was in Zanzibar")
	d.cannotErase = true
	_, err := m.Forget(ana, fact.ID)
	require.ErrorIs(t, err, errDown)

	d.cannotErase = false
	must(open(t, memory.Config{Store: db}).Forget(ana, fact.ID))
	assert.NotContains(t, stored(db), "zanzibar")
}

func TestReplacedEntriesDoNotPileUp(t *testing.T) {
	db := store.InMemory(0)
	m := open(t, memory.Config{Store: db})
	for range 1000 {
		remember(m, "Owns a kayak")
	}
	assert.Less(t, strings.Count(stored(db), "\n"), 300)
}

func TestAnEntryThatCannotBeReadIsRefused(t *testing.T) {
	for entry, want := range map[string]string{
		`{"v":2,"id":"x","turn":"another shape"}`: "entry 1 of the user's memory: it has format 2, and this release reads up to 1: upgrade Winnow",
		`{"v":1,"id":`: "it is damaged",
		`{}`:           "it has no version",
	} {
		db := store.InMemory(0)
		must(db.UserSpace("ana", "memory").Append(ana, []byte(entry)))
		m := open(t, memory.Config{Store: db})
		_, err := m.Remember(ana, memory.Fact{Text: "x"})
		require.ErrorContains(t, err, want)
		require.NoError(t, m.ForgetAll(ana))
		remember(m, "x")
	}
}

// The fixture is a log that the first release wrote, with every kind of entry. It
// must never be regenerated: every later release has to read it as it is.
func TestFormat1Opens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := store.InMemory(0)
		for line := range strings.Lines(string(must(os.ReadFile("testdata/format1.jsonl")))) {
			must(db.UserSpace("ana", "memory").Append(ana, []byte(line)))
		}
		m := open(t, memory.Config{Store: db, Embedder: topics("puppy dog")})

		assert.Equal(t, []string{"I moved to Porto"}, search(m, memory.Facts, "Where do I live?"))
		assert.Equal(t, []string{"The puppy snores"}, search(m, memory.Turns, "dog"))
		assert.Equal(t, []string{"Was in Zanzibar"}, search(m, memory.Facts, "Zanzibar"))
		assert.Equal(t, 4, must(m.List(ana, memory.Episodes))[0].Episode.Satisfaction)
		assert.Contains(t, current(m, memory.Episodes)[0], "the fix was start_database")

		// Its ids are still those that the same input gives.
		assert.Zero(t, must(m.AddTurns(ana, memory.Turn{ID: "t1", Session: "old", Text: "The puppy snores"}, memory.Turn{Session: "old", Text: "I live in Lisbon"})))
		assert.Empty(t, learn(m, "debug", debugging...))
		assert.Empty(t, learn(m, "forgotten", chat.User("A secret")))
		c := talk{m, in("chat"), []chat.Message{chat.User("Where do I live?"), chat.Assistant("Lisbon.")}}
		assert.Contains(t, attached(c.say("Thanks", "Welcome.")[0]), "I live in Lisbon")

		// And what it holds can be built on.
		learn(m, "second", debugging...)
		learn(m, "third", debugging...)
		assert.Len(t, current(m, memory.Procedures), 1)
		tell(m, "I moved to Faro")
		assert.Equal(t, []string{"I moved to Faro"}, search(m, memory.Facts, "Where do I live?"))
	})
}
