package snapshot_test

import (
	"fmt"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/snapshot"
	"github.com/winnow/winnow/tokens"
)

func ExampleDerive() {
	edit := chat.ToolCall{ID: "1", Name: "edit_file", Arguments: `{"path": "cart.py"}`}
	test := chat.ToolCall{ID: "2", Name: "shell", Arguments: `{"command": "pytest"}`}

	fmt.Println(snapshot.Derive([]chat.Message{
		chat.User("Make the cart accept coupons."),
		chat.Assistant("- [x] Read the cart\n- [ ] Apply the coupon", edit),
		chat.Result(edit, "The file has been updated."),
		chat.Assistant("", test),
		chat.Result(test, "E   KeyError: 'code'\n1 failed, 7 passed"),
	}))
	// Output:
	// Goal: Make the cart accept coupons.
	// Phase: handling an error
	// Tasks:
	// - [x] Read the cart
	// - [ ] Apply the coupon
	// Recent errors:
	// - shell pytest → KeyError: 'code'
	// Files changed: cart.py
}

func ExampleSnapshot_Merge() {
	derived := snapshot.Derive([]chat.Message{chat.User("Release version 2.")})

	fmt.Println(derived.Merge(snapshot.Snapshot{
		Phase:     "waiting for approval",
		Variables: map[string]string{"branch": "release-2", "approver": "ops"},
	}))
	// Output:
	// Goal: Release version 2.
	// Phase: waiting for approval
	// Values: approver=ops, branch=release-2
}

func ExampleSnapshot_Fit() {
	s := snapshot.Snapshot{
		Tasks: []snapshot.Task{{Text: "Apply the coupon", Status: snapshot.TaskActive}},
		Files: []snapshot.File{{Path: "cart.py", Changed: true}, {Path: "docs/coupons.md"}},
	}

	fmt.Println(s.Fit(tokens.Estimator{}, 16))
	// Output:
	// Tasks:
	// - [active] Apply the coupon
	// Files changed: cart.py
}
