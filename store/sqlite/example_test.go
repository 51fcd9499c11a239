package sqlite_test

import (
	"context"
	"log"

	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/sqlite"
)

func ExampleOpen() {
	st, err := sqlite.Open(context.Background(), "agent.db", store.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer st.Close()
}
