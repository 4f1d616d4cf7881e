package agent

import (
	"fmt"
	"strings"
	"testing"

	"drover/models/protocol"
)

func TestPrintedKeepsTheNewestLinesThatFit(t *testing.T) {
	p := newPrinted()
	const lines = 10_000
	for i := range lines {
		p.add("base", "build", fmt.Sprint("line ", i))
	}
	p.add("base", "test", "ok")
	parts := p.take()
	if len(parts) != 2 || len(parts[0].Text)+len(parts[1].Text) > protocol.MaxOutputText || parts[1].Text != "ok\n" ||
		parts[0].Dropped+strings.Count(parts[0].Text, "\n") != lines || !strings.HasPrefix(parts[0].Text, fmt.Sprintln("line", parts[0].Dropped)) {
		t.Errorf("got %.300v", parts)
	}
	for i := range 2 * protocol.MaxOutputParts {
		p.add("base", fmt.Sprint(i), "")
	}
	if got := len(p.take()); got != protocol.MaxOutputParts || p.take() != nil {
		t.Errorf("got %d parts", got)
	}
}
