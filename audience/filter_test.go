package audience_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/winnow/winnow/audience"
	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/chattest"
	"github.com/winnow/winnow/tokens"
)

var (
	human  = chat.Sender{Name: "Sam", Kind: chat.SenderHuman}
	world  = chat.Sender{Kind: chat.SenderWorld}
	notice = chat.Sender{Kind: chat.SenderNotice}
	ada    = agent("ada")
	bo     = agent("bo")
)

func agent(name string) chat.Sender { return chat.Sender{Name: name, Kind: chat.SenderAgent} }

func by(sender chat.Sender, m chat.Message) chat.Message {
	m.Sender = sender
	return m
}

func from(sender chat.Sender, text string, calls ...chat.ToolCall) chat.Message {
	if sender.Kind == chat.SenderAgent {
		return by(sender, chat.Assistant(text, calls...))
	}
	return by(sender, chat.User(text))
}

func inChat(id string, m chat.Message) chat.Message {
	m.ChatID = id
	return m
}

func filter(t require.TestingT, cfg audience.Config) *audience.Filter {
	f, err := audience.New(cfg)
	require.NoError(t, err)
	return f
}

// seen returns ada's view, one message a line.
func seen(t *testing.T, cfg audience.Config, history ...chat.Message) []string {
	t.Helper()
	cfg.Agent = "Ada"
	view, err := filter(t, cfg).BeforeModel(t.Context(), &chat.Request{Messages: history})
	require.NoError(t, err)
	var lines []string
	for _, m := range view.Messages {
		line := []string{string(m.Role), m.Text()}
		for _, call := range m.Calls() {
			line = append(line, call.Name+"()")
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(line, " ")), " "))
	}
	return lines
}

func TestWhatAnAgentSees(t *testing.T) {
	assert.Equal(t, []string{
		"system Be brief.", "system You are Ada.", "user Hello all.", "assistant @bo over to you",
		"user @bo it rains", "user world: It is noon.", "user bo: @ada done",
	}, seen(t, audience.Config{},
		by(human, chat.System("Be brief.")),
		by(ada, chat.System("You are Ada.")),
		by(bo, chat.System("You are Bo.")),
		from(human, "Hello all."),
		from(human, "@bo start"),
		from(ada, "@bo over to you"),
		from(bo, "Thinking aloud."),
		from(world, "@bo it rains"),
		by(world, chat.Assistant("It is noon.")),
		by(notice, chat.System("Cy has joined.")),
		from(chat.Sender{Name: "ada", Kind: chat.SenderNotice}, "@ada has reached the turn limit."),
		from(bo, "@ada done"),
	))
}

func TestOtherChatsAreLeftOutWhenOneIsNamed(t *testing.T) {
	call := chat.ToolCall{ID: "1", Name: "look"}
	history := []chat.Message{
		inChat("b", chat.System("Prompt")), inChat("a", from(human, "Here")), inChat("b", from(human, "@ada there")),
		inChat("b", from(ada, "Mine", call)), chat.Result(call, "Found"), inChat("b", from(world, "Rain")), from(human, "Everywhere"),
	}
	assert.Equal(t, []string{"system Prompt", "user Here", "user Everywhere"}, seen(t, audience.Config{ChatID: "a"}, history...))
	assert.Len(t, seen(t, audience.Config{}, history...), len(history))
}

func TestAnotherAgentsCallsNeverLeak(t *testing.T) {
	private := chat.ToolCall{ID: "1", Name: "read_payroll"}
	everything := func(string, chat.Message) (bool, string) { return true, "open room" }
	assert.Equal(t, []string{"user Go", "user bo: One moment."}, seen(t, audience.Config{Rule: everything},
		from(human, "Go"), from(bo, "", private), chat.Result(private, "@ada 90000"), from(bo, "One moment.", private), chat.Result(private, "90000")))
}

func TestAHandoffArrivesOnceAndInTheUserRole(t *testing.T) {
	handoff := chat.ToolCall{ID: "1", Name: "transfer_to_ada"}
	said := from(bo, "@ada take over", handoff)
	said.Source, said.Native = 2, chat.Native{Format: "openai", JSON: json.RawMessage(`{"refusal":null}`)}
	said.Parts[0].Signature = "for bo alone"
	said.Parts = append(said.Parts, chat.Part{Kind: chat.KindReasoning, Text: "private"}, chat.Part{Kind: chat.KindOpaque})

	req := &chat.Request{Messages: []chat.Message{said, chat.Result(handoff, "transferred")}}
	view, err := filter(t, audience.Config{Agent: "ada"}).BeforeModel(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, []chat.Message{by(bo, chat.User("bo: @ada take over"))}, view.Messages)
	assert.Same(t, req, view.Original())
}

func TestResultsFollowTheirCaller(t *testing.T) {
	mine, theirs := chat.ToolCall{ID: "1", Name: "mine"}, chat.ToolCall{ID: "2", Name: "theirs"}
	sameID, noID := chat.ToolCall{ID: "1", Name: "theirs"}, chat.ToolCall{Name: "mine"}
	both := chat.Result(theirs, "secret")
	both.Parts = append(both.Parts, chat.Result(mine, "found").Parts...)
	for name, history := range map[string][]chat.Message{
		"interleaved":        {from(ada, "", mine), from(bo, "", theirs), chat.Result(mine, "found"), chat.Result(theirs, "secret")},
		"in one message":     {from(ada, "", mine), from(bo, "", theirs), both},
		"the same id":        {from(ada, "", mine), from(bo, "", sameID), chat.Result(mine, "found"), chat.Result(sameID, "secret")},
		"the same call":      {from(ada, "", mine), from(bo, "", mine), by(ada, chat.Result(mine, "found")), by(bo, chat.Result(mine, "secret"))},
		"an id used again":   {from(ada, "", mine), chat.Result(mine, "found"), from(bo, "", mine), chat.Result(mine, "secret")},
		"an abandoned call":  {from(bo, "", noID), from(ada, "", noID), chat.Result(noID, "found")},
		"an orphaned result": {chat.Result(theirs, "secret"), from(ada, "", mine), chat.Result(mine, "found")},
	} {
		assert.Equal(t, []string{"assistant mine()", "tool found"}, seen(t, audience.Config{}, history...), name)
	}
}

func TestAResultStaysBesideItsCall(t *testing.T) {
	a, b := chat.ToolCall{ID: "1", Name: "a"}, chat.ToolCall{ID: "2", Name: "b"}
	assert.Equal(t, []string{"assistant a()", "assistant b()", "tool one", "tool two", "user bo: @ada hurry"},
		seen(t, audience.Config{}, from(ada, "", a), from(ada, "", b), from(bo, "@ada hurry"), chat.Result(a, "one"), chat.Result(b, "two")))
}

func TestAHistoryWithoutSendersPassesWhole(t *testing.T) {
	call := chat.ToolCall{Name: "look"}
	req := &chat.Request{Messages: []chat.Message{
		chat.System("Prompt"), chat.User("Go"), chat.Assistant("", call), chat.Result(call, "Found"), chat.Assistant("The answer is"),
	}}
	view, err := filter(t, audience.Config{Agent: "ada"}).BeforeModel(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, req.Messages, view.Messages)
}

func TestACallbackSuppliesTheSender(t *testing.T) {
	senders := map[string]chat.Sender{"a": ada, "b": bo, "n": notice}
	cfg := audience.Config{Sender: func(_ context.Context, m chat.Message) chat.Sender { return senders[m.ID] }}
	message := func(id, text string) chat.Message {
		m := chat.Assistant(text)
		m.ID = id
		return m
	}
	assert.Equal(t, []string{"user Go", "assistant Mine", "user bo: @ada yours"},
		seen(t, cfg, chat.User("Go"), message("a", "Mine"), message("b", "Aside"), message("n", "Limit"), message("b", "@ada yours")))
}

func TestASendersLabelHidesNoMentionAndIsNotRepeated(t *testing.T) {
	senders := map[string]chat.Sender{"Sam": human, "ada": ada, "Bo": bo}
	cfg := audience.Config{Sender: func(_ context.Context, m chat.Message) chat.Sender {
		name, _, _ := strings.Cut(m.Text(), ": ")
		return senders[name]
	}}
	assert.Equal(t, []string{"user Sam: @ada go", "assistant ada: @bo help", "user Bo: @ada here"}, seen(t, cfg,
		chat.User("Sam: @ada go"), chat.User("Sam: @bo wait"), chat.Assistant("ada: @bo help"), chat.Assistant("Bo: @ada here"), chat.Assistant("Bo: ask @ada"),
		from(bo, "Sam: @ada go"))) // a quotation
}

func TestABrokenCallbackIsReportedOnceAndTheCallGoesOn(t *testing.T) {
	var failures []string
	cfg := audience.Config{
		Rule:   func(string, chat.Message) (bool, string) { panic("bug") },
		Sender: func(context.Context, chat.Message) chat.Sender { panic("bug") },
		OnEvent: func(_ context.Context, e chat.Event) {
			if e.Kind == chat.EventFailure {
				failures = append(failures, e.Detail)
			}
		},
	}
	assert.Equal(t, []string{"user Go"}, seen(t, cfg, chat.User("Go"), chat.User("@bo not you")))
	assert.Equal(t, []string{"sender", "rule"}, failures)
}

func TestNothingToAnswerIsATypedError(t *testing.T) {
	for name, history := range map[string][]chat.Message{
		"empty":            nil,
		"only the prompt":  {chat.System("Prompt"), from(human, "@bo go")},
		"already answered": {from(human, "Go"), from(ada, "Done"), from(bo, "Me too")},
	} {
		_, err := filter(t, audience.Config{Agent: "ada"}).BeforeModel(t.Context(), &chat.Request{Messages: history})
		var nothing *audience.NothingToAnswerError
		require.ErrorAs(t, err, &nothing, name)
		assert.ErrorContains(t, err, `"ada"`)
		assert.Len(t, nothing.Report.Decisions, len(history))
	}
}

func TestBadInputIsNamed(t *testing.T) {
	_, err := audience.New(audience.Config{Agent: "@ada"})
	assert.ErrorContains(t, err, "bare name")

	f, req := filter(t, audience.Config{}), &chat.Request{Messages: []chat.Message{chat.User("Go")}}
	_, err = f.BeforeModel(t.Context(), req)
	assert.ErrorIs(t, err, audience.ErrNoAgent)
	assert.False(t, f.ShouldRespond(t.Context(), chat.User("Go")))
	_, err = f.BeforeModel(t.Context(), nil)
	assert.ErrorIs(t, err, chat.ErrNoMessages)

	ctx, cancel := context.WithCancel(chat.WithScope(t.Context(), chat.Scope{Agent: "ada"}))
	cancel()
	_, err = f.BeforeModel(ctx, req)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestShouldRespond(t *testing.T) {
	f := filter(t, audience.Config{Agent: "ada", ChatID: "a"})
	for _, m := range []chat.Message{from(human, "Hi"), from(bo, "@ada hi"), from(world, "Rain")} {
		assert.True(t, f.ShouldRespond(t.Context(), m), m.Text())
	}
	for _, m := range []chat.Message{
		from(ada, "@ada note to self"), from(bo, "Hi"), from(notice, "@ada stop"), inChat("b", from(human, "Hi")),
		chat.System("Prompt"), chat.Result(chat.ToolCall{}, "@ada"),
	} {
		assert.False(t, f.ShouldRespond(t.Context(), m), m.Text())
	}
}

func TestTheReportSaysWhatWasLeftOutAndWhy(t *testing.T) {
	var events []chat.Event
	f := filter(t, audience.Config{Agent: "ada", Counter: tokens.O200k(), OnEvent: func(_ context.Context, e chat.Event) { events = append(events, e) }})
	req := &chat.Request{
		Tools:    []chat.Tool{{Name: "look"}},
		Messages: []chat.Message{from(human, "Hi"), from(human, "Ask @ada"), from(bo, "@ada go", chat.ToolCall{Name: "look"})},
	}
	view, err := f.BeforeModel(t.Context(), req)
	require.NoError(t, err)

	report, _ := view.Report(audience.Name)
	assert.Equal(t, tokens.Request(tokens.O200k(), req), report.TokensBefore)
	assert.Equal(t, tokens.Request(tokens.O200k(), view), report.TokensAfter)
	var decisions []string
	for _, d := range report.Decisions {
		decisions = append(decisions, fmt.Sprint(d.Action, ": ", d.Reason))
	}
	assert.Equal(t, []string{"kept: " + toAll, "dropped: " + inPassing, "shrunk: " + addressed + "; its calls and reasoning are left out"}, decisions)
	require.Len(t, events, 1)
	assert.Equal(t, report, *events[0].Report)
}

func TestViewsOnlyGrowStayPairedAndLeaveTheHistoryAlone(t *testing.T) {
	f := filter(t, audience.Config{Agent: "ada"})
	chattest.Check(t, func(t *rapid.T) {
		var history, last []chat.Message
		for range rapid.IntRange(1, 25).Draw(t, "rounds") {
			sender := rapid.SampledFrom([]chat.Sender{human, world, notice, ada, bo, agent("cy")}).Draw(t, "sender")
			text := rapid.SampledFrom([]string{"Hi", "@ada go", "@bo go", "Ask @ada"}).Draw(t, "text")
			if sender.Kind == chat.SenderAgent && rapid.Bool().Draw(t, "calls") {
				call := chat.ToolCall{ID: rapid.SampledFrom([]string{"", "1", "2"}).Draw(t, "id"), Name: "look"}
				history = append(history, from(sender, text, call), chat.Result(call, sender.Name))
			} else {
				history = append(history, from(sender, text))
			}

			before, _ := json.Marshal(history)
			view, err := f.BeforeModel(context.Background(), &chat.Request{Messages: history})
			after, _ := json.Marshal(history)
			require.Equal(t, before, after)
			if err != nil {
				require.ErrorAs(t, err, new(*audience.NothingToAnswerError))
				continue
			}
			require.True(t, slices.EqualFunc(last, view.Messages[:len(last)], chat.Message.Equal))
			last = view.Messages

			exchanges := chat.Exchanges(last)
			for _, x := range exchanges {
				require.NotNil(t, x.Result)
				require.Equal(t, "ada", x.Result.Text())
			}
			require.Len(t, slices.DeleteFunc(slices.Clone(last), func(m chat.Message) bool { return m.Role != chat.RoleTool }), len(exchanges))
		}
	})
}

func BenchmarkFilter(b *testing.B) {
	call, text := chat.ToolCall{ID: "1", Name: "look"}, strings.Repeat("A line of what was found, and why.\n", 57)
	req := &chat.Request{}
	for range 250 { // 1,000 messages, 2 MB
		req.Messages = append(req.Messages, from(ada, text, call), chat.Result(call, text), from(bo, "@cy "+text), from(bo, "@ada "+text))
	}
	f := filter(b, audience.Config{Agent: "ada"})
	for b.Loop() {
		if _, err := f.BeforeModel(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
}
