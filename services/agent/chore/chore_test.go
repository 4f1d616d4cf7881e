package chore

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
)

func TestAChoreThatHasBegunIsNeverBegunAgain(t *testing.T) {
	r := Of(t.TempDir(), uuid.New())
	for _, want := range []bool{true, false} {
		if first, err := r.Begin(); first != want || err != nil {
			t.Fatalf("got %v, %v; want %v", first, err, want)
		}
	}
	// As after a power cut, there is some output and no keeper.
	if err := r.Write(protocol.Outcome{Output: "half\n"}); err != nil {
		t.Fatal(err)
	}
	if got := r.Look(); got.Ending != protocol.EndedBadly || got.Output != "half\n" || got.ID != r.ID {
		t.Errorf("got %+v", got)
	}
}

func TestACommandThatASignalEndsHasNoExitStatus(t *testing.T) {
	r := Of(t.TempDir(), uuid.New())
	if _, err := r.Begin(); err != nil {
		t.Fatal(err)
	}
	if err := r.Start(protocol.Chore{ID: r.ID, Script: `printf 'a\0b\377'; kill -KILL $$`, TimeoutMS: time.Minute.Milliseconds()}); err != nil {
		t.Fatal(err)
	}
	for r.Look().Ending == "" {
		time.Sleep(Poll)
	}
	if got := r.Look(); got.Ending != protocol.EndedBadly || got.ExitStatus != nil || got.Output != "a\uFFFDb\uFFFD\n" || got.Message != "sh ended with signal: killed" {
		t.Errorf("got %+v", got)
	}
}
