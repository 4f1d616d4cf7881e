package copies

import (
	"fmt"
	"testing"
)

func TestPortRangesAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{"50060-50090", " 50060 - 50090 ", "50060–50090", "50060:50090", "50060..50090"} {
		if got, err := ParsePortRange(text); err != nil || got != (PortRange{50060, 50090}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

// A range holds only unprivileged ports, and reads back as it is written.
func FuzzPortRange(f *testing.F) {
	for _, text := range []string{"50060-50090", "8080", "80-90", "9000-8000", "1024-65536", "-"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ParsePortRange(text)
		if err != nil {
			return
		}
		again, err := ParsePortRange(fmt.Sprintf("%d-%d", r.First, r.Last))
		if err != nil || again != r || r.First < 1024 || r.First > r.Last || r.Last > 65535 {
			t.Fatalf("it gives %v, and then %v, %v", r, again, err)
		}
	})
}
