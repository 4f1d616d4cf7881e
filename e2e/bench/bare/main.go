// Bare is the benchmarks' baseline: a websocket server on TLS with Drover's heartbeat, and nothing else.
// It is tuned with a small read buffer, pooled write buffers, one goroutine for each socket.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"drover/models/protocol"
)

var (
	upgrader = websocket.Upgrader{ReadBufferSize: 512, WriteBufferPool: &sync.Pool{}}
	sockets  sync.Map
	// replies counts those that a broadcast still waits for.
	replies sync.WaitGroup
)

func main() {
	address, certificate := flag.String("listen", "127.0.0.1:0", "the `address`"), flag.String("certificate", "", "a PEM `file` with the chain and its key")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc(protocol.PathConnect, func(w http.ResponseWriter, r *http.Request) {
		if conn, err := upgrader.Upgrade(w, r, nil); err == nil {
			go hold(conn)
		}
	})
	mux.HandleFunc("/broadcast", func(http.ResponseWriter, *http.Request) { broadcast() })
	mux.HandleFunc("/release", func(http.ResponseWriter, *http.Request) { debug.FreeOSMemory() })
	fmt.Printf("https://%s\n", listener.Addr())
	log.Fatal((&http.Server{Handler: mux, ReadHeaderTimeout: 20 * time.Second}).ServeTLS(listener, *certificate, *certificate))
}

func hold(conn *websocket.Conn) {
	defer conn.Close()
	sockets.Store(conn, nil)
	defer sockets.Delete(conn)
	expect := func(string) error { return conn.SetReadDeadline(time.Now().Add(protocol.SilenceLimit)) }
	conn.SetPongHandler(expect)
	ping(conn)
	for err := expect(""); err == nil; {
		if _, _, err = conn.ReadMessage(); err == nil {
			replies.Done()
		}
	}
}

func ping(conn *websocket.Conn) {
	// Like Drover's, the pings of one second go together.
	time.AfterFunc(protocol.PingInterval-time.Duration(time.Now().Nanosecond()), func() {
		if conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(protocol.PingInterval)) == nil {
			ping(conn)
		}
	})
}

// broadcast sends 200 bytes to every socket, and returns once each has replied.
func broadcast() {
	message := bytes.Repeat([]byte("x"), 200)
	for conn := range sockets.Range {
		if replies.Add(1); conn.(*websocket.Conn).WriteMessage(websocket.TextMessage, message) != nil {
			replies.Done()
		}
	}
	replies.Wait()
}
