package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/winnow/winnow/snapshot"
	"github.com/winnow/winnow/tokens"
)

// sample has text in every field.
func sample(text string) snapshot.Snapshot {
	action := snapshot.Action{Tool: text, Input: text, Result: text}
	return snapshot.Snapshot{
		Goal: text, Phase: text,
		Tasks:        []snapshot.Task{{Text: text, Status: snapshot.TaskStatus(text)}},
		Completed:    []snapshot.Action{action},
		Observations: []string{text},
		Errors:       []snapshot.Action{action},
		Files:        []snapshot.File{{Path: text}},
		Variables:    map[string]string{text: text},
		Tools:        []snapshot.ToolState{{Action: action, Pending: true}},
	}
}

func TestAnEmptySnapshotRendersAsNothing(t *testing.T) {
	assert.Empty(t, snapshot.Derive(nil).String())
}

func TestNoEntryCanForgeALine(t *testing.T) {
	forged := sample("a\nGoal: b\rc\u2028d\u0085e\vf").String()
	assert.Equal(t, sample("a Goal: b c d e f").String(), forged)
}

func TestNothingIsRenderedTwice(t *testing.T) {
	s := derive(step("write", `{"path":"a.go"}`, "Saved."), run("make", "Error: no rule"))
	assert.Equal(t, 1, strings.Count(s.String(), "a.go"))
	assert.Equal(t, 1, strings.Count(s.String(), "no rule"))
}

func TestWhatTheApplicationSetsWins(t *testing.T) {
	derived := sample("derived")
	merged := derived.Merge(snapshot.Snapshot{
		Phase:        "review",
		Tasks:        []snapshot.Task{{Text: "Ship"}},
		Observations: []string{"Friday is frozen"},
		Files:        []snapshot.File{{Path: "derived", Changed: true}},
		Variables:    map[string]string{"derived": "mine"},
	})

	want := sample("derived")
	want.Phase, want.Tasks = "review", []snapshot.Task{{Text: "Ship"}}
	want.Observations = append(want.Observations, "Friday is frozen")
	want.Files[0].Changed, want.Variables["derived"] = true, "mine"
	want.Pinned = []string{"derived"}
	assert.Equal(t, want, merged)
	assert.Equal(t, sample("derived"), derived)
}

func TestMergingStaysBounded(t *testing.T) {
	var s snapshot.Snapshot
	for i := range 100 {
		s = s.Merge(sample(fmt.Sprint(i, strings.Repeat("é", 2000))))
	}
	assert.Len(t, s.Files, 30)
	assert.Len(t, s.Variables, 32)
	assert.LessOrEqual(t, len(s.Goal), 1000)
	assert.Contains(t, s.Variables, s.Goal, "the newest variable is kept")

	tasks := make([]snapshot.Task, 80)
	for i := range tasks[1:] {
		tasks[i+1].Status = snapshot.TaskDone
	}
	bounded := s.Merge(snapshot.Snapshot{Tasks: tasks}).Tasks
	assert.Len(t, bounded, 50)
	assert.Equal(t, tasks[0], bounded[0], "open tasks are kept before closed ones")
}

func TestFitHoldsAtEveryBudgetAndDropsTasksLast(t *testing.T) {
	s := derive(say("- [x] Read the cart\n- [-] Fix the total\n- [ ] Tell the team"), longHistory(40))
	counter := tokens.Estimator{}
	for budget := range counter.Count(s.String()) {
		fitted := s.Fit(counter, budget)
		assert.LessOrEqual(t, counter.Count(fitted.String()), budget)
		if budget >= 10 && len(fitted.Tasks) < len(s.Tasks) {
			assert.Equal(t, snapshot.Snapshot{Tasks: fitted.Tasks}, fitted)
			assert.Contains(t, fitted.Tasks, s.Tasks[1], "the active task is the very last to go")
		}
	}
	assert.Equal(t, s, s.Fit(nil, 1<<20))
	assert.Zero(t, s.Fit(nil, -1))
}

func TestFitKeepsTheNewestOfEachSectionFirst(t *testing.T) {
	s := derive(longHistory(40))
	fitted := s.Fit(nil, 80)
	assert.Equal(t, s.Errors[len(s.Errors)-1], fitted.Errors[len(fitted.Errors)-1])
	assert.Contains(t, fitted.Files, snapshot.File{Path: "pkg/file9.go", Changed: true})
	assert.NotContains(t, fitted.Files, snapshot.File{Path: "pkg/file0.go", Changed: true})
	assert.Empty(t, fitted.Tools)
}

func TestOneHugeEntryDoesNotEmptyTheSnapshot(t *testing.T) {
	s := snapshot.Snapshot{Goal: strings.Repeat("long ", 200), Phase: "testing"}
	assert.Equal(t, snapshot.Snapshot{Phase: "testing"}, s.Fit(nil, 20))
}

func TestRelevant(t *testing.T) {
	s := snapshot.Snapshot{
		Goal:         "Ship",
		Observations: []string{"Coupons are applied twice", "The tax is fine"},
		Variables:    map[string]string{"coupon_id": "C1", "user_id": "7"},
		Tasks:        []snapshot.Task{{Text: "Fix coupons"}, {Text: "b"}, {Text: "c", Status: snapshot.TaskActive}, {Text: "d"}, {Text: "e"}},
		Files:        []snapshot.File{{Path: "cart/couponRules.go"}},
	}
	for i := range 7 {
		s.Files = append(s.Files, snapshot.File{Path: fmt.Sprintf("cart/%d.go", i)})
	}

	assert.Equal(t, snapshot.Snapshot{
		Goal:         "Ship",
		Observations: s.Observations[:1],
		Variables:    map[string]string{"coupon_id": "C1"},
		Tasks:        []snapshot.Task{s.Tasks[0], s.Tasks[2], s.Tasks[4]},
		Files:        s.Files[:1],
	}, s.Relevant("What is it with the COUPONS?"))
	assert.Equal(t, append(s.Files[:1:1], s.Files[4:]...), s.Relevant("cart coupon").Files)
	assert.Equal(t, snapshot.Snapshot{Goal: "Ship", Tasks: s.Tasks[2:], Files: s.Files[3:]}, s.Relevant(""))
}

func TestFitKeepsTheApplicationsVariablesBeforeWhatWasDerived(t *testing.T) {
	app := snapshot.Snapshot{Variables: map[string]string{"approved_by": "the harbour master, by telephone, on Monday"}}
	merged := derive(longHistory(100)).Merge(app)
	assert.Equal(t, []string{"approved_by"}, merged.Pinned)
	assert.Equal(t, app.Variables, merged.Fit(nil, 25).Variables)
	assert.Empty(t, merged.Fit(nil, 5).Pinned)
}
