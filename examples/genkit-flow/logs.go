package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
)

const days = 30

type logQuery struct {
	Day int `json:"day"`
}

// backupLog makes up a day's log. One line of one early day matters.
func backupLog(day int) string {
	var log strings.Builder
	for job := range 30 {
		volume, shelf := fmt.Sprint("share", job), "local"
		if day == 3 && job == 17 {
			volume, shelf = "payroll", "Reykjavik"
		}
		fmt.Fprintf(&log, "day %d job %d: copied %d MB of the %s volume to the %s vault\n", day, job, 100+day*job%800, volume, shelf)
	}
	return log.String()
}

var payrollLine = regexp.MustCompile(`day \d+ job \d+: [\w ]+ payroll [\w ]+ vault`)

// script plays the offline model, which knows only what it is sent. It reads
// every log, and then recalls the line that it needs.
func script(messages []chat.Message) chat.Message {
	day := 0
	if exchanges := chat.Exchanges(messages); len(exchanges) > 0 {
		last := exchanges[len(exchanges)-1]
		if last.Call.Name == "recall" {
			return chat.Assistant("The logs say: " + payrollLine.FindString(last.Result.Text()))
		}
		day = int(gjson.Get(last.Call.Arguments, "day").Int())
	}
	if day == days {
		return chat.Assistant("", chat.ToolCall{Name: "recall", Arguments: `{"query":"payroll vault"}`})
	}
	return chat.Assistant("", chat.ToolCall{Name: "read_log", Arguments: fmt.Sprintf(`{"day":%d}`, day+1)})
}
