package audience_test

import (
	"context"
	"fmt"
	"log"

	"github.com/winnow/winnow/audience"
	"github.com/winnow/winnow/chat"
)

func Example() {
	says := func(name, text string) chat.Message {
		m := chat.Assistant(text)
		m.Sender = chat.Sender{Name: name, Kind: chat.SenderAgent}
		return m
	}
	history := []chat.Message{
		chat.User("We ship on Friday."),
		chat.User("@coder fix the cart."),
		says("coder", "Looking."),
		says("coder", "The cart is fixed.\n\n@tester try it with a coupon."),
	}

	filter, err := audience.New(audience.Config{Agent: "tester"})
	if err != nil {
		log.Fatal(err)
	}
	view, err := filter.BeforeModel(context.Background(), &chat.Request{Messages: history})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range view.Messages {
		fmt.Printf("%s %q\n", m.Role, m.Text())
	}
	report, _ := view.Report(audience.Name)
	fmt.Println(report.Decisions[1].Action, "-", report.Decisions[1].Reason)
	// Output:
	// user "We ship on Friday."
	// user "coder: The cart is fixed.\n\n@tester try it with a coupon."
	// dropped - mentions only others
}

// A rule of your own can fall back on the default one.
func ExampleRule() {
	filter, err := audience.New(audience.Config{
		Agent: "tester",
		Rule: func(agent string, m chat.Message) (bool, string) {
			if in, _ := audience.DefaultRule("all", m); in {
				return true, "for everyone"
			}
			return audience.DefaultRule(agent, m)
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	for _, text := range []string{"@all stop.", "@coder go on."} {
		fmt.Println(filter.ShouldRespond(context.Background(), chat.User(text)))
	}
	// Output:
	// true
	// false
}
