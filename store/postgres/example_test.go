package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/postgres"
)

func ExampleOpen() {
	keys, err := store.ParseKeys(os.Getenv("WINNOW_KEYS"))
	if err != nil {
		log.Fatal(err)
	}
	st, err := postgres.Open(context.Background(), os.Getenv("DATABASE_URL"), store.Config{Keys: keys})
	if err != nil {
		log.Fatal(err)
	}
	defer st.Close()
}
