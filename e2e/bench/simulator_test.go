package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"testing"
)

// simulator is the simulator in a process of its own.
type simulator struct {
	*child
	tb     testing.TB
	orders io.Writer
}

func (s *server) simulate(agents int, flags ...string) simulator {
	s.tb.Helper()
	cmd := program("simulator", []string{"DROVER_JOIN_TOKEN=" + s.joinToken}, append([]string{"-server", s.url, "-agents", strconv.Itoa(agents), "-every", "20ms"}, flags...)...)
	orders, err := cmd.StdinPipe()
	check(s.tb, err)
	return simulator{launch(s.tb, cmd), s.tb, orders}
}

func (s simulator) order(order Order) { check(s.tb, json.NewEncoder(s.orders).Encode(order)) }

func (s simulator) status() (status Status) {
	if line := s.line.Load(); line != nil {
		check(s.tb, json.Unmarshal([]byte(*line), &status))
	}
	return status
}

func (s simulator) awaitStatus(what string, wanted func(Status) bool) (status Status) {
	s.tb.Helper()
	s.await(s.tb, what, func() error {
		if status = s.status(); !wanted(status) {
			return fmt.Errorf("the agents stand at %+v", status)
		}
		return nil
	})
	return status
}
