package chat_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
)

func call(id string) chat.ToolCall { return chat.ToolCall{ID: id, Name: "read", Arguments: "{}"} }

func calls(ids ...string) chat.Message {
	var list []chat.ToolCall
	for _, id := range ids {
		list = append(list, call(id))
	}
	return chat.Assistant("", list...)
}

func result(id string) chat.Message { return chat.Result(call(id), "output "+id) }

var task = chat.User("task")

func TestRounds(t *testing.T) {
	serverTool := chat.Part{Kind: chat.KindOpaque, Link: "srv_1"}
	withServerCall, withServerResult := calls("a"), chat.Assistant("found it")
	withServerCall.Parts = append(withServerCall.Parts, serverTool)
	withServerResult.Parts = append(withServerResult.Parts, serverTool)

	for name, tc := range map[string]struct {
		history []chat.Message
		ends    []int
	}{
		"a batch stays with its results":   {[]chat.Message{chat.System("s"), task, calls("a", "b"), result("a"), result("b"), task}, []int{1, 2, 5, 6}},
		"each assistant turn starts one":   {[]chat.Message{task, calls("a"), result("a"), calls("a"), result("a")}, []int{1, 3, 5}},
		"a continued turn is one":          {[]chat.Message{task, chat.Assistant("one"), chat.Assistant("two")}, []int{1, 3}},
		"a provider's call and its result": {[]chat.Message{task, withServerCall, result("a"), withServerResult}, []int{1, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			var ends []int
			for _, r := range chat.Rounds(tc.history) {
				ends = append(ends, r.End)
			}
			assert.Equal(t, tc.ends, ends)
		})
	}
}

func TestExchangesPairWithinARound(t *testing.T) {
	named := func(id, name string) chat.ToolCall { return chat.ToolCall{ID: id, Name: name} }
	for name, tc := range map[string]struct {
		history []chat.Message
		want    []string
	}{
		"results out of order": {[]chat.Message{calls("a", "b"), result("b"), result("a")}, []string{"output a", "output b"}},
		"one id in every round": {
			[]chat.Message{calls("x"), chat.Result(call("x"), "1"), calls("x"), chat.Result(call("x"), "2")}, []string{"1", "2"},
		},
		"one id twice in a batch": {[]chat.Message{calls("x", "x"), chat.Result(call("x"), "1"), chat.Result(call("x"), "2")}, []string{"1", "2"}},
		"no ids, so by name": {
			[]chat.Message{chat.Assistant("", named("", "f"), named("", "g")), chat.Result(named("", "g"), "G"), chat.Result(named("", "f"), "F")},
			[]string{"F", "G"},
		},
		"an id on the call only": {[]chat.Message{chat.Assistant("", named("made-up", "f")), chat.Result(named("", "f"), "F")}, []string{"F"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, e := range chat.Exchanges(tc.history) {
				require.NotNil(t, e.Result)
				got = append(got, e.Result.Text())
			}
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestPortableIDs(t *testing.T) {
	const long = "call_0f8fad5b-d9cb-469f-a165-70867728950e"
	history := []chat.Message{task}
	for _, id := range []string{"good", "good", "", "functions.read:0", long, "call_1"} {
		history = append(history, calls(id), result(id))
	}
	got := chat.PortableIDs(history)

	var ids []string
	for i, e := range chat.Exchanges(got) {
		assert.Equal(t, e.Call.ID, e.Result.ID)
		assert.Equal(t, history[2*i+2].Text(), e.Result.Text())
		ids = append(ids, e.Call.ID)
	}
	assert.Equal(t, []string{"good", "call_1", "call_2", "call_3", "call_4", "call_5"}, ids)
	assert.Equal(t, got[:7], chat.PortableIDs(history[:7]), "a growing history keeps its prefix")
	assert.Equal(t, long, history[9].Calls()[0].ID, "the input is not changed")
}

func TestFingerprint(t *testing.T) {
	base := chat.Assistant("look", call("a"))
	change := func(f func(*chat.Message)) chat.Fingerprint {
		m := chat.Assistant("look", call("a"))
		f(&m)
		return m.Fingerprint()
	}
	for name, f := range map[string]func(*chat.Message){
		"ids":           func(m *chat.Message) { m.ID, m.Parts[1].Call.ID = "m1", "other" },
		"cache markers": func(m *chat.Message) { m.Parts[0].Cache = `{"type":"ephemeral"}` },
		"native fields": func(m *chat.Message) { m.Native = chat.Native{Format: "x", JSON: json.RawMessage(`{}`)} },
		"injected parts": func(m *chat.Message) {
			m.Parts = append(m.Parts, chat.Part{Kind: chat.KindText, Text: "memo", Injected: true})
		},
	} {
		assert.Equal(t, base.Fingerprint(), change(f), "it leaves out %s", name)
	}
	for name, f := range map[string]func(*chat.Message){
		"text":      func(m *chat.Message) { m.Parts[0].Text = "see" },
		"role":      func(m *chat.Message) { m.Role = chat.RoleUser },
		"sender":    func(m *chat.Message) { m.Sender.Name = "scout" },
		"arguments": func(m *chat.Message) { m.Parts[1].Call.Arguments = "[]" },
		"borders":   func(m *chat.Message) { m.Parts[1].Call.Name, m.Parts[1].Call.Arguments = "read{", "}" },
	} {
		assert.NotEqual(t, base.Fingerprint(), change(f), "it covers %s", name)
	}
	assert.Equal(t, "dad4bbd385f13f8d0287547f19893623587909c82f095f63a5cccad1090118d2", chat.Message{Role: chat.RoleTool, Parts: append(base.Parts, result("a").Parts...)}.Fingerprint().String(),
		"stored checkpoints and handles depend on this value")
}

func TestUsageMeansTheSameForEveryProvider(t *testing.T) {
	anthropic := chat.Usage{Input: 10_000, CacheRead: 90_000, Output: 5}
	assert.Equal(t, anthropic, chat.InclusiveUsage(100_000, 90_000, 5))
	assert.Equal(t, 100_000, anthropic.Prompt())
	assert.Equal(t, 200_000, anthropic.Add(anthropic).Prompt())
}

func TestDerivedRequestsLeadBackAndShareNothingThatGrows(t *testing.T) {
	original := &chat.Request{Messages: []chat.Message{task}, Reports: make([]chat.Report, 0, 4)}
	a, b := original.Derive(nil), original.Derive(nil).Derive(nil)
	a.Reports = append(a.Reports, chat.Report{Hook: "a"})
	b.Reports = append(b.Reports, chat.Report{Hook: "b"})

	assert.Same(t, original, b.Original())
	_, hasOwn := a.Report("a")
	_, hasOther := a.Report("b")
	assert.True(t, hasOwn)
	assert.False(t, hasOther)
}
