package health_test

import (
	"context"
	"log"

	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

func ExampleWait() {
	config, err := health.ConfigFromEnv("head:6379")
	if err == nil {
		err = health.Wait(context.Background(), config, nil)
	}
	if err != nil {
		log.Fatal(err)
	}
}
