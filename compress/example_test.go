package compress_test

import (
	"fmt"
	"strings"

	"github.com/winnow/winnow/compress"
)

func ExampleCompress_screen() {
	const dump = `- Page URL: https://ferry.example/login
- Page Snapshot:
- generic [ref=e1]:
  - generic [ref=e2]:
    - heading "Sign in" [level=1] [ref=e3]
    - generic [ref=e4]:
      - textbox "Email" [active] [ref=e5]: ada@example.com
      - textbox "Password" [ref=e6]: hunter2
    - link "Help" [ref=e7] [cursor=pointer]:
      - /url: /help
      - generic [ref=e8]: Help`

	result := compress.Compress(dump, compress.Options{})
	fmt.Println(result.Format, result.Screen.URL)
	fmt.Println(result.Text)
	// Output:
	// aria https://ferry.example/login
	// - Page URL: https://ferry.example/login
	// - Page Snapshot:
	// [screen outline, refs first]
	// e3 h1 "Sign in"
	// e5 textbox "Email" = "ada@example.com" focused
	// e6 textbox "Password" password filled
	// e7 link "Help" /help
}

func ExampleCompress_json() {
	const tickets = `[
		{"id": 1, "title": "Ramp is stuck", "author": {"login": "ada", "since": 2019}, "votes": 12},
		{"id": 2, "title": "No coffee", "author": {"login": "bo", "since": 2021}, "votes": 40},
		{"id": 3, "title": "Late again", "author": {"login": "cy", "since": 2024}, "votes": 7}
	]`
	fmt.Println(compress.Compress(tickets, compress.Options{MaxTokens: 45}).Text)
	// Output:
	// [{"id":1,"title":"Ramp is stuck"},{"id":2,"title":"No coffee"},{"id":3,"title":"Late again"},"[… fields author, votes omitted]"]
}

func ExampleCompress_log() {
	quiet := strings.Repeat("10:00:00 INFO served\n", 500)
	log := "starting\n" + quiet + "panic: disk full\n" + quiet + "stopped\n"
	fmt.Print(compress.Compress(log, compress.Options{MaxTokens: 40, Hint: "see server.log"}).Text)
	// Output:
	// starting
	// [… 998 lines omitted; see server.log]
	// panic: disk full
	// 10:00:00 INFO served
	// …
	// 10:00:00 INFO served
	// stopped
}

func ExampleParser() {
	kiosk := compress.Parser{Format: "kiosk", Parse: func(text string) (compress.Dump, bool) {
		body, ok := strings.CutPrefix(text, "KIOSK\n")
		if !ok {
			return compress.Dump{}, false
		}
		var dump compress.Dump
		for line := range strings.Lines(body) {
			if fields := strings.Split(line, ";"); len(fields) > 2 {
				dump.Nodes = append(dump.Nodes, compress.Node{Ref: fields[0], Role: fields[1], Name: fields[2]})
			}
		}
		return dump, true
	}}

	const screen = "KIOSK\nk1;group;;font=Sans 12;fill=#fff\nk2;button;Buy a ticket;font=Sans 18;fill=#0a0\nk3;button;Help;font=Sans 18;fill=#ccc\n"
	fmt.Println(compress.Compress(screen, compress.Options{Parsers: []compress.Parser{kiosk}}).Text)
	// Output:
	// [screen outline, refs first]
	// k2 button "Buy a ticket"
	// k3 button "Help"
}
