package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
)

const gaugeWidth = 20

// A stepLog prints a line for each model call, from the report that rides on its view.
type stepLog struct {
	out                         io.Writer
	steps, compactions, largest int
	report                      chat.Report // the last call's
	reply                       chat.Message
}

func (l *stepLog) watch(model chat.Model) chat.Model {
	return func(ctx context.Context, view *chat.Request) (*chat.Response, error) {
		resp, err := model(ctx, view)
		if err == nil {
			l.print(view, resp.Message)
		}
		return resp, err
	}
}

func (l *stepLog) print(view *chat.Request, reply chat.Message) {
	if l.steps++; l.steps == 1 {
		fmt.Fprintf(l.out, "%4s %8s %6s  %-*s  %s\n", "step", "history", "sent", gaugeWidth, "share of the budget", "reply")
	}
	report, _ := view.Report(contextmgr.Name)
	if report.Compaction != "" {
		l.compactions++
		actions := map[chat.Action]int{}
		for _, decision := range report.Decisions {
			actions[decision.Action]++
		}
		l.note("compaction %d: %d messages kept, %d shrunk, %d dropped",
			l.compactions, actions[chat.Kept], actions[chat.Shrunk], actions[chat.Dropped])
	}
	if calls := l.reply.Calls(); len(calls) == 1 && calls[0].Name == "recall" {
		for line := range strings.Lines(view.Messages[len(view.Messages)-1].Text()) {
			l.note("recalled: %.70s", strings.Join(strings.Fields(line), " "))
		}
	}

	action := "answer"
	if calls := reply.Calls(); len(calls) > 0 {
		action = calls[0].Name + " " + calls[0].Arguments
	}
	filled := min(gaugeWidth*report.TokensAfter/report.Budget, gaugeWidth)
	gauge := strings.Repeat("█", filled) + strings.Repeat("·", gaugeWidth-filled)
	fmt.Fprintf(l.out, "%4d %8d %6d  %s  %.64s\n", l.steps, report.TokensBefore, report.TokensAfter, gauge, action)
	l.report, l.reply, l.largest = report, reply, max(l.largest, report.TokensAfter)
}

func (l *stepLog) note(format string, args ...any) {
	fmt.Fprintf(l.out, "%20s  %s\n", "--", fmt.Sprintf(format, args...))
}

func (l *stepLog) summarize() {
	fmt.Fprintf(l.out, "\n%s\n\n%d steps, %d compactions. The history grew to %d tokens; the largest request had %d, of a budget of %d.\n",
		l.reply.Text(), l.steps, l.compactions, l.report.TokensBefore, l.largest, l.report.Budget)
}
