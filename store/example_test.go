package store_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/winnow/winnow/store"
)

// With version 0, only the first writer succeeds.
func ExampleSpace_Swap() {
	ctx := context.Background()
	drafts := store.InMemory(0).SessionSpace("ada", "trip", "drafts")

	for _, title := range []string{"Lisbon in May", "Porto in June"} {
		_, err := drafts.Swap(ctx, "title", 0, []byte(title))
		fmt.Println(title, "was too late:", errors.Is(err, store.ErrConflict))
	}
	// Output:
	// Lisbon in May was too late: false
	// Porto in June was too late: true
}

// A reader follows a log, and learns that its user was deleted.
func ExampleSpace_Read() {
	ctx := context.Background()
	st := store.InMemory(0)
	notes := st.UserSpace("ada", "notes")

	var cursor store.Cursor
	follow := func() {
		page, err := notes.Read(ctx, cursor, 0)
		if err != nil {
			log.Fatal(err)
		}
		if page.Reset {
			fmt.Println("start again")
		}
		for _, e := range page.Entries {
			fmt.Println(e.Seq, string(e.Value))
		}
		cursor = page.Next
	}

	for _, note := range []string{"likes tea", "lives in Porto"} {
		if _, err := notes.Append(ctx, []byte(note)); err != nil {
			log.Fatal(err)
		}
		follow()
	}
	if err := st.DeleteUser(ctx, "ada"); err != nil {
		log.Fatal(err)
	}
	follow()
	// Output:
	// 1 likes tea
	// 2 lives in Porto
	// start again
}
