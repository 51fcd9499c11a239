package winnowotel_test

import (
	"context"
	"fmt"
	"log"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	winnowotel "github.com/winnow/winnow/plugins/otel"
)

func ExampleOnEvent() {
	exporter := tracetest.NewInMemoryExporter()
	onEvent, err := winnowotel.OnEvent(winnowotel.Config{TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter))})
	if err != nil {
		log.Fatal(err)
	}
	manager, err := contextmgr.New(contextmgr.Config{Window: 128_000, OnEvent: onEvent})
	if err != nil {
		log.Fatal(err)
	}

	if _, err := manager.BeforeModel(context.Background(), &chat.Request{Messages: []chat.Message{chat.User("Hello.")}}); err != nil {
		log.Fatal(err)
	}
	for _, span := range exporter.GetSpans() {
		fmt.Println(span.Name)
	}
	// Output: winnow.view
}
