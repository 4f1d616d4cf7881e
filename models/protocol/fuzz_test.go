package protocol

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAPastedTokenIsTheSameToken(t *testing.T) {
	for _, pasted := range []string{"dra_AB.0f\r\n", `"dra_AB.0f"`, "‘dra_AB.0f’", "\ufeffdra_AB.0f", "Bearer dra_AB.0f", "dra_A\n  B.0f"} {
		if secret, fingerprint := SplitToken(pasted); secret != "dra_AB" || fingerprint != "0f" {
			t.Errorf("%q is read as %q and %q", pasted, secret, fingerprint)
		}
	}
}

// A client sends the secret alone, and the server splits that again.
func FuzzToken(f *testing.F) {
	f.Add("dra_AB.0f")
	f.Add("'Bearer  a\nb.c.d'")
	f.Fuzz(func(t *testing.T, token string) {
		secret, _ := SplitToken(token)
		if again, rest := SplitToken(secret); utf8.ValidString(token) && (again != secret || rest != "") || strings.ContainsAny(secret, ". \r\n") {
			t.Fatalf("the secret is %q, and then %q", secret, again)
		}
	})
}

// What is stored is read again at each start, and never sends a secret in the clear.
func FuzzServerURL(f *testing.F) {
	for _, text := range []string{" HTTPS://Drover.example.com:8420/ ", "http://[::1]:1/a", "http://localhost@example.com", "http://127.0.0.1.example.com"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stored, err := ServerURL(text)
		if err != nil {
			return
		}
		route, err := url.Parse(stored + "/route")
		if again, _ := ServerURL(stored); err != nil || again != stored || !strings.HasSuffix(route.Path, "/route") || route.Scheme != "https" && !OnLoopback(route) {
			t.Fatalf("it is stored as %q, and then as %q, %v", stored, again, err)
		}
	})
}
