package snapshot_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/snapshot"
)

// step is a call and its result.
func step(tool, arguments, output string) []chat.Message {
	call := chat.ToolCall{ID: "same", Name: tool, Arguments: arguments}
	return []chat.Message{chat.Assistant("", call), chat.Result(call, output)}
}

func run(command, output string) []chat.Message {
	return step("bash", fmt.Sprintf(`{"command":%q}`, command), output)
}

func say(text string) []chat.Message { return []chat.Message{chat.Assistant(text)} }

func derive(steps ...[]chat.Message) snapshot.Snapshot {
	return snapshot.Derive(append([]chat.Message{chat.User("Fix the cart.")}, slices.Concat(steps...)...))
}

func TestAnActionIsCompletedOnlyIfItsResultSaysSo(t *testing.T) {
	const order = `{"order_id":"A1"}`
	for name, tt := range map[string]struct {
		step []chat.Message
		done bool
	}{
		"receipt":                   {step("send_mail", order, "Message sent."), true},
		"record of the change":      {step("cancel_order", order, `{"order_id":"A1","status":"cancelled"}`), true},
		"edit":                      {step("Edit", `{"file_path":"a.go"}`, "The file a.go has been updated."), true},
		"passing tests":             {run("pytest", "3 passed in 1s"), true},
		"click with no confirming":  {step("click", `{"element":"Submit"}`, "- button \"Submit\"\n- text \"Saved drafts\""), false},
		"click that lands on page":  {step("click", `{"element":"Submit"}`, "Page: Orders sent\n- button \"Submit\""), false},
		"empty result":              {step("send_mail", order, ""), false},
		"no result":                 {step("send_mail", order, "sent")[:1], false},
		"failure":                   {step("cancel_order", order, `{"error":"too late"}`), false},
		"denial":                    {step("send_mail", order, "The message was not sent."), false},
		"still pending":             {step("refund_order", order, `{"id":"R1","status":"pending"}`), false},
		"look-up of what is done":   {step("get_order", order, `{"status":"completed"}`), false},
		"file that tells of passes": {run("cat old.log", "3 passed in 1s"), false},
		"the assistant's word":      {say("I have successfully submitted the form."), false},
	} {
		assert.Equal(t, tt.done, len(derive(tt.step).Completed) == 1, name)
	}
}

func TestOnlyTheLastTryOfACommandCounts(t *testing.T) {
	pass, fail := run("pytest | tail", "3 passed in 1s"), run("cd /app && pytest 2>&1", "E   KeyError: 'sku'")

	fixed := derive(fail, pass)
	assert.Empty(t, fixed.Errors)
	assert.Len(t, fixed.Completed, 1)
	assert.Equal(t, "testing", fixed.Phase)

	broken := derive(pass, fail)
	assert.Equal(t, []snapshot.Action{{Tool: "bash", Input: "pytest", Result: "KeyError: 'sku'"}}, broken.Errors)
	assert.Empty(t, broken.Completed)
	assert.Equal(t, "handling an error", broken.Phase)
}

func TestViewingAFileDoesNotMendAFailedEdit(t *testing.T) {
	s := derive(
		step("editor", `{"command":"str_replace","path":"a.go"}`, "Error: no match"),
		step("editor", `{"command":"view","path":"a.go"}`, "package a"))
	assert.Len(t, s.Errors, 1)
}

func TestARecordIsQuotedByWhatIsNewInIt(t *testing.T) {
	s := derive(
		step("cancel_order", `{"order_id":"A1"}`, `{"order_id":"A1","status":"cancelled"}`),
		step("create_order", `{"sku":"pen"}`, `{"order_id":"A2","total":3}`))
	assert.Equal(t, []snapshot.Action{
		{Tool: "cancel_order", Input: "order_id=A1", Result: "status=cancelled"},
		{Tool: "create_order", Input: "pen", Result: "order_id=A2"},
	}, s.Completed)
}

func TestAFailureInAFileIsNotTheReadersFailure(t *testing.T) {
	assert.Empty(t, derive(step("read_file", `{"path":"old.log"}`, "started\nError: disk full")).Errors)
	assert.Len(t, derive(step("read_file", `{"path":"old.log"}`, "Error: no such file")).Errors, 1)
}

func TestFiles(t *testing.T) {
	read, changed := []snapshot.File{{Path: "a.go"}}, []snapshot.File{{Path: "a.go", Changed: true}}
	for name, tt := range map[string]struct {
		step []chat.Message
		want []snapshot.File
	}{
		"reader":          {step("ReadFile", `{"filePath":"a.go"}`, "package a"), read},
		"list of objects": {step("view_code", `{"files":[{"file_path":"a.go"}]}`, "package a"), read},
		"editor viewing":  {step("str_replace_editor", `{"command":"view","path":"a.go"}`, "package a"), read},
		"editor writing":  {step("str_replace_editor", `{"command":"create","path":"a.go"}`, "File created"), changed},
		"editor declines": {step("edit", `{"path":"a.go"}`, "Nothing was changed."), read},
		"patch":           {step("apply_patch", `{"input":"*** Begin Patch\n*** Update File: a.go\n"}`, "Done!"), changed},
		"shell reading":   {run("sed -n 1,9p a.go | nl", "package a"), read},
		"shell writing":   {run("cat > a.go <<'E'\npackage a\nE", ""), changed},
		"argument vector": {step("shell", `{"command":["bash","-lc","sed -i s/a/b/ a.go"]}`, ""), changed},
		"changed, read":   {slices.Concat(step("write", `{"path":"a.go"}`, "ok"), run("cat a.go", "x")), changed},
		"failed write":    {step("write", `{"path":"a.go"}`, "Error: read-only"), nil},
		"search":          {step("grep", `{"path":"a.go","pattern":"x"}`, "3:x"), nil},
		"directory":       {step("view", `{"path":"/app/src"}`, "a.go"), nil},
	} {
		assert.Equal(t, tt.want, derive(tt.step).Files, name)
	}
}

func TestTasksComeFromTheLatestList(t *testing.T) {
	want := []snapshot.Task{{Text: "Read  `cart.go`", Status: snapshot.TaskDone}, {Text: "Fix it", Status: snapshot.TaskActive}}
	quoted := func(s string) string { return strings.ReplaceAll(s, "READ", want[0].Text) }
	todo := func(tool, arguments string) []chat.Message { return step(tool, quoted(arguments), "ok") }
	start := todo("todo_write", `{"todos":[{"id":"a","content":"READ","status":"pending"},{"id":"b","content":"Fix it","status":"in_progress"}]}`)
	list := todo("TodoWrite", `{"todos":[{"content":"READ","status":"completed"},{"content":"Fix it","status":"in_progress"}]}`)
	for name, steps := range map[string][]chat.Message{
		"to-do tool":      list,
		"plan tool":       todo("update_plan", `{"explanation":"go","plan":[{"step":"READ","status":"completed"},{"step":"Fix it","status":"in_progress"}]}`),
		"unknown tool":    todo("trackTasks", `{"items":[{"title":"READ","done":true},{"title":"Fix it","state":"in-progress"}]}`),
		"in an argument":  todo("read_file", `{"path":"a.go","task_progress":"- [x] READ\n- [-] Fix it"}`),
		"checklist":       say(quoted("So far:\n1. [x] READ\n2. [~] Fix it")),
		"merged update":   slices.Concat(start, todo("todo_write", `{"merge":true,"todos":[{"id":"a","status":"completed"}]}`)),
		"rejected update": slices.Concat(list, step("TodoWrite", `{"todos":[]}`, "Error: invalid")),
		"file with boxes": slices.Concat(list, todo("write", `{"path":"a.md","content":"- [ ] Other"}`), say("```\n- [ ] Other\n```")),
		"page with boxes": slices.Concat(list, step("fetch", `{}`, "- [ ] Send the keys")),
		"one at a time": slices.Concat(todo("TodoWrite", `{"todos":[]}`),
			step("TaskCreate", quoted(`{"subject":"READ"}`), "Task #1 created"), step("TaskCreate", `{"subject":"Fix it"}`, "Task #2 created"),
			todo("TaskUpdate", `{"taskId":"1","status":"completed"}`), todo("TaskUpdate", `{"taskId":"2","status":"in_progress"}`)),
	} {
		assert.Equal(t, want, derive(say("- [ ] An older list"), steps).Tasks, name)
	}
}

func TestTasksOutliveAnyNumberOfLaterCalls(t *testing.T) {
	s := derive(step("todo", `{"todos":["Ship it"]}`, "ok"), longHistory(1000))
	assert.Equal(t, []snapshot.Task{{Text: "Ship it", Status: snapshot.TaskPending}}, s.Tasks)
}

func TestVariablesHoldTheLatestIdsAndNoSecrets(t *testing.T) {
	s := derive(
		step("get_order", `{"order_id":"A1","user_id":7}`, "{}"),
		step("create_refund", `{"order_id":"A2","api_key":"hunter2","password":"hunter2"}`, `{"refund_id":"R9","total":3}`),
		step("get_order", `{"order_id":"typo"}`, "Error: no such order"),
	)
	assert.Equal(t, map[string]string{"order_id": "A2", "user_id": "7", "refund_id": "R9"}, s.Variables)
	assert.NotContains(t, s.String(), "hunter2")
}

func TestToolsHoldTheirLastCall(t *testing.T) {
	s := derive(step("add", `{"x":"1+1"}`, "2"), step("add", `{"x":"2+2"}`, "4"), step("ping", `{}`, "Error: down"), step("wait", `{}`, "")[:1])
	assert.Equal(t, []snapshot.ToolState{
		{Action: snapshot.Action{Tool: "add", Input: "2+2", Result: "4"}},
		{Action: snapshot.Action{Tool: "ping", Result: "Error: down"}, Failed: true},
		{Action: snapshot.Action{Tool: "wait"}, Pending: true},
	}, s.Tools)
}

func TestAgentsThatActInText(t *testing.T) {
	for reply, want := range map[string]snapshot.Action{
		"Next.\n<function=bash>\n<parameter=command>make</parameter>\n</function>": {Tool: "bash", Input: "make"},
		"Next.\n```bash\nmake\n```":                       {Tool: "bash", Input: "make"},
		"Thought: next\nAction: build\nAction Input: all": {Tool: "build", Input: "all"},
		"I will do ```click [12]```":                      {Tool: "action", Input: "click [12]"},
	} {
		want.Result = "Error: no target"
		assert.Equal(t, []snapshot.Action{want}, derive(say(reply), []chat.Message{chat.User("Observation: Error: no target")}).Errors)
	}
	assert.Empty(t, derive(say("Try\n```bash\nmake\n```"), []chat.Message{chat.User("Thanks, done.")}).Tools, "advice to a person is no action")
}

func TestGoal(t *testing.T) {
	for _, first := range []string{
		"Fix the\ncart.",
		"<environment>linux</environment>\nFix the cart.",
		"Consider this:\n<task>\nFix the cart.\n</task>\nBe brief.",
		"OBSERVATION:\n[1] link 'Home'\nOBJECTIVE: Fix the cart.",
	} {
		assert.Equal(t, "Fix the cart.", snapshot.Derive([]chat.Message{chat.System("Be good."), chat.User(first), chat.User("Now!")}).Goal)
	}
}

func TestObservationsAreTheAssistantsFindings(t *testing.T) {
	const finding = "The root cause is that total() skips items with no SKU."
	s := derive(say("I see the issue. "+finding+" Let me fix it."), say("Let me check whether the problem is in the tax table instead."), say(finding))
	assert.Equal(t, []string{finding}, s.Observations)
}

func TestReasoningAndInjectedPartsAreIgnored(t *testing.T) {
	const text = "- [ ] I found that the root cause is somewhere else entirely."
	assert.Zero(t, snapshot.Derive([]chat.Message{
		{Role: chat.RoleUser, Parts: []chat.Part{{Kind: chat.KindText, Text: text, Injected: true}}},
		{Role: chat.RoleAssistant, Parts: []chat.Part{
			{Kind: chat.KindReasoning, Text: text},
			{Kind: chat.KindCall, Call: &chat.ToolCall{Name: "write"}, Injected: true},
			{Kind: chat.KindCall},
		}},
	}))
}

// longHistory returns that many steps, of about 4 kB each.
func longHistory(steps int) []chat.Message {
	var history []chat.Message
	source := strings.Repeat("\tif err := load(path); err != nil {\n\t\treturn err\n\t}\n", 75)
	for i := range steps / 4 {
		history = slices.Concat(history,
			step("read_file", fmt.Sprintf(`{"path":"pkg/file%d.go"}`, i), source),
			step("edit_file", fmt.Sprintf(`{"path":"pkg/file%d.go","new":%q}`, i, source), "Edited."),
			run(fmt.Sprintf("go test ./pkg%d", i), strings.Repeat("=== RUN   TestCart/with_a_coupon\n", 120)+fmt.Sprintf("--- FAIL: Test%d", i)),
			step(fmt.Sprintf("get_page%d", i), fmt.Sprintf(`{"shop%d_id":"%d"}`, i, i), source))
		history[len(history)-2].Parts = append(history[len(history)-2].Parts, chat.Text(fmt.Sprintf("I found that case %d fails because the cart is empty.", i)))
	}
	return history
}

func TestASnapshotIsBounded(t *testing.T) {
	short, long := derive(longHistory(400)), derive(longHistory(2000))
	assert.InDelta(t, len(short.String()), len(long.String()), 200)
	assert.Less(t, len(long.String()), 4000)
	assert.Contains(t, long.Files, snapshot.File{Path: "pkg/file499.go", Changed: true})
}

func FuzzDerivedSnapshotsRoundTripAsJSON(f *testing.F) {
	f.Add("bash", `{"command":"cd /a && cat > b.go"}`, "Error: \xff", "- [x] a\xff")
	f.Add("todo_write", `{"todos":[{"id":1},"a",null]}`, `{"ok":true}`, "<function=f><parameter=path>")
	f.Add("create_x", `{"x_id":"\ud800","files":[[],{}]}`, `{"y_id":3}`, "Action: a\nAction Input: {")
	f.Fuzz(func(t *testing.T, tool, arguments, output, reply string) {
		s := snapshot.Derive(slices.Concat(step(tool, arguments, output), say(reply), []chat.Message{chat.User(output)}))
		encoded, err := json.Marshal(s)
		require.NoError(t, err)
		var decoded snapshot.Snapshot
		require.NoError(t, json.Unmarshal(encoded, &decoded))
		assert.Equal(t, s, decoded)
	})
}

func BenchmarkDerive(b *testing.B) {
	history := longHistory(500) // 1,000 messages, 2 MB
	for b.Loop() {
		snapshot.Derive(history)
	}
}
