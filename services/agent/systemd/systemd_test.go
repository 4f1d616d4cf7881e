package systemd

import "testing"

func TestQuote(t *testing.T) {
	for arg, want := range map[string]string{
		"/plain path":      `"/plain path"`,
		`100% $HOME "a\b"`: `"100%% $$HOME \"a\\b\""`,
		"a\nUser=b é":      `"a\x0aUser=b \xc3\xa9"`,
	} {
		if got := quote(arg); got != want {
			t.Errorf("quote(%q) = %s, want %s", arg, got, want)
		}
	}
}
