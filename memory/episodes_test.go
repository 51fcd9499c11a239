package memory_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory"
)

var debugging = task("The checkout tests fail after the upgrade",
	`run_tests {} -> Error: connection refused`, `start_database {}`, `run_tests {} -> 12 passed in 0.3s`)

func TestFinishingMakesAnEpisode(t *testing.T) {
	m := open(t, memory.Config{})
	learn(m, "debug", debugging...)
	must(m.Finish(in("debug"), memory.Ending{Satisfaction: 5}))
	p := must(m.Finish(in("debug"), memory.Ending{})).Episode

	assert.Equal(t, "The checkout tests fail after the upgrade Last reply: That is all from me.", p.Summary)
	assert.Equal(t, []string{"The checkout tests fail after the upgrade"}, p.Events)
	assert.Equal(t, []string{"Done: The checkout tests fail after the upgrade (run_tests: 12 passed in 0.3s)"}, p.Outcomes)
	assert.Equal(t, []string{"start_database", "run_tests"}, p.Tools)
	assert.Equal(t, []memory.Lesson{{Tool: "run_tests", Error: "Error: connection refused", Fix: "start_database, then run_tests again"}}, p.Lessons)
	assert.Equal(t, 5, p.Satisfaction)
	assert.Len(t, current(m, memory.Episodes), 1)
	assert.Len(t, recalled(m, memory.Episodes, "connection refused"), 1)

	_, err := m.Finish(in("never held"), memory.Ending{})
	assert.ErrorIs(t, err, memory.ErrNotFound)
}

func TestOfSimilarEpisodesTheRecentComesFirst(t *testing.T) {
	m := open(t, memory.Config{})
	for _, daysAgo := range []int{60, 1, 30} {
		ctx := in(fmt.Sprint(daysAgo))
		must(m.Learn(ctx, memory.Interaction{Messages: debugging, Time: time.Now().AddDate(0, 0, -daysAgo)}))
		must(m.Finish(ctx, memory.Ending{}))
	}
	var order []string
	for _, h := range must(m.Search(ana, memory.Query{Text: "checkout", Layer: memory.Episodes})) {
		order = append(order, h.Session)
	}
	assert.Equal(t, []string{"1", "30", "60"}, order)
}

func TestAModelWritesTheSummaryAndIsAskedAgainAfterAFailure(t *testing.T) {
	var events log
	var reply atomic.Value
	reply.Store("")
	m := open(t, memory.Config{OnEvent: events.add, Model: replying(func(req *chat.Request) string {
		assert.Contains(t, req.Messages[1].Text(), "user: The checkout tests fail")
		return reply.Load().(string)
	})})
	learn(m, "debug", debugging...)
	must(m.Finish(in("debug"), memory.Ending{}))
	require.NoError(t, m.Flush(ana))
	assert.Equal(t, []string{"failure summarize"}, events.all())
	assert.Contains(t, current(m, memory.Episodes)[0], "The checkout tests fail")

	reply.Store("The database was down.")
	must(m.Optimize(ana))
	require.NoError(t, m.Flush(ana))
	assert.Equal(t, "The database was down.", must(m.List(ana, memory.Episodes))[0].Episode.Summary)
}
