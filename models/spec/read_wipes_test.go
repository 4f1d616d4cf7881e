package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseWipes(t *testing.T) {
	for _, text := range []string{
		"serial,disk\nA1,D1\nA1,D2\nB2,D3\n",
		"\ufeffsep=;\r\nRack 4;\r\n\r\nSerial Number ; Disk serial\r\n A1 ; D1,D2\r\n;\r\nB2;D3;",
		"Disk 1\tDisk 2\tName\tSerial\rD1\tD2\tweb\tA1\rD3\t\tdb\tB2",
		"\"node\", \"disks\"\n\"A1\", \"D1, D2\"\nB2,D3",
	} {
		if wipes, _, err := ParseWipes("f", []byte(text)); err != nil || fmt.Sprint(wipes) != "[{A1 [D1 D2]} {B2 [D3]}]" {
			t.Errorf("%q: %v, %v", text, wipes, err)
		}
	}
	for text, want := range map[string]string{
		"A1,D1": "no header", "serial,disk": "no row", "serial,disk\n\nA1,": "f:3", "serial,disk\nA1,D1,D2": "more cells", "serial,disk\n\"A1,D1": "quote",
	} {
		if _, _, err := ParseWipes("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
