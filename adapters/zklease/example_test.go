package zklease_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/sysalgo/sysalgo/adapters/zklease"
)

// Each lease is a range that no other server gets. To make codes from the
// numbers, pass the Leaser to shortener.CounterCodes.
func ExampleLeaser() {
	servers := strings.Split(os.Getenv("ZOOKEEPER_SERVERS"), ",")
	conn, _, err := zk.Connect(servers, 10*time.Second, zk.WithLogInfo(false))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	leaser, err := zklease.New(conn, "/links/counter")
	if err != nil {
		log.Fatal(err)
	}

	for range 2 {
		fmt.Println(leaser.Lease(context.Background(), 1_000_000))
	}
	// Output:
	// 0 <nil>
	// 1000000 <nil>
}
