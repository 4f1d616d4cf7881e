package spec_test

import (
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"drover/models/spec"
)

func addTexts(f *testing.F, texts ...string) {
	for _, text := range texts {
		f.Add(text)
	}
}

// placed fails unless each fault names the file, and a line.
func placed(t *testing.T, err error) {
	t.Helper()
	faults, ok := errors.AsType[spec.Errors](err)
	if !ok || len(faults) == 0 {
		t.Fatalf("%v is not a list of faults", err)
	}
	for _, fault := range faults[:min(len(faults), spec.MaxFaults)] {
		if fault.File != "f" || fault.Line < 1 || fault.Message == "" {
			t.Fatalf("%#v has no place", fault)
		}
	}
}

// What is read can be exported, as YAML and as JSON, and then reads the same.
func FuzzDocument(f *testing.F) {
	addTexts(f, "a: &x {b: [1, no, 0644]}\nc: {<<: *x, d: {{ e }}}\n---\n- |\n  two\n  lines\n", `{"a": ["\ud83d\ude00", 1e3, null], "": " x"}`,
		"\ufeffa: 'b'\r\n", "a:\n\tb: !c", "{a: 1, a: 2}", "States: [{ResourceType: File, Literal: perhaps}]")
	f.Fuzz(func(t *testing.T, text string) {
		docs, err := spec.Parse("f", []byte(text))
		if err != nil {
			placed(t, err)
		}
		for _, doc := range docs {
			if err := doc.Decode(new(spec.Template)); err != nil {
				placed(t, err)
			}
			var value spec.Value
			if err := doc.Decode(&value); err != nil {
				placed(t, err)
				continue
			}
			for _, write := range []func(any) ([]byte, error){spec.YAML, json.Marshal} {
				var again spec.Value
				written, err := write(value)
				if err == nil {
					_, err = spec.Decode("f", written, &again)
				}
				if err != nil || !again.Equal(value) {
					t.Fatalf("%q is written as %q, which reads as %q, %v", value.Text(), written, again.Text(), err)
				}
			}
		}
	})
}

// Any text survives an export, as a key and as a value.
func FuzzExportedText(f *testing.F) {
	addTexts(f, "", "no", "0644", " a\n\n", "a: b # c", "\u202e\u0085", "{{ a }}", "---\n...")
	f.Fuzz(func(t *testing.T, text string) {
		want := map[string][]string{text: {text}}
		var got map[string][]string
		written, err := spec.YAML(want)
		if err == nil {
			_, err = spec.Decode("f", written, &got)
		}
		if utf8.ValidString(text) && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("it is written as %q, which reads as %q, %v", written, got, err)
		}
	})
}

func fromWindows(text string) []byte {
	return []byte("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
}

func plainlySaved(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsAny(text, "\r\ufeff")
}

func FuzzSettings(f *testing.F) {
	addTexts(f, "a=1\nexport b = 'x y' # note\n", "# note\n\na=\"open\nb", "a: 1\nb: |\n  c\n")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(data []byte) string {
			docs, err := spec.ParseSettings("f", data)
			if err != nil {
				placed(t, err)
				return "refused"
			}
			written, _ := json.Marshal(docs) // a doubled key gives nothing
			return string(written)
		}
		if got := read([]byte(text)); plainlySaved(text) && got != read(fromWindows(text)) {
			t.Fatalf("it reads as %s, but from Windows as %s", got, read(fromWindows(text)))
		}
	})
}

// No wipe names a machine or a disk that the file does not.
func FuzzWipes(f *testing.F) {
	addTexts(f, "serial,disk\nA,1\na,2\n", "Rack 4\n\nName;Disk 1;Disk 2\nweb;\"1, 2\";3\n;;\n", "node\tdisk\nA\t\"1", "serial|disk\n")
	f.Fuzz(func(t *testing.T, text string) {
		wipes, lines, err := spec.ParseWipes("f", []byte(text))
		if err != nil {
			placed(t, err)
			return
		} else if !plainlySaved(text) {
			return
		}
		bare := strings.NewReplacer(`"`, "").Replace
		for i, wipe := range wipes {
			rest := bare(strings.Join(strings.Split(text, "\n")[lines[i]-1:], "\n"))
			if len(wipe.Disks) == 0 || slices.ContainsFunc(append([]string{wipe.Node}, wipe.Disks...), func(word string) bool { return word == "" || !strings.Contains(rest, bare(word)) }) {
				t.Fatalf("%q is not from line %d on", wipe, lines[i])
			}
		}
		if again, _, err := spec.ParseWipes("f", fromWindows(text)); err != nil || !reflect.DeepEqual(again, wipes) {
			t.Fatalf("it reads as %q, but from Windows as %q, %v", wipes, again, err)
		}
	})
}

// A fault is shown beside a field that was sent.
func FuzzForm(f *testing.F) {
	addTexts(f, "replicas=2&labels.zone=eu&limits.memory=1+GB&health.interval=5s", "args=a,b%0D%0Ac&rollout=none&versions=[{version:+1}]", "port=x&env=[&health.nothing=1")
	f.Fuzz(func(t *testing.T, encoded string) {
		form, _ := url.ParseQuery(encoded) // the fields that can be read will do
		err := spec.DecodeForm(form, new(spec.Plugin))
		faults, _ := errors.AsType[spec.Errors](err)
		if err != nil && (len(faults) == 0 || !form.Has(faults[0].Path)) {
			t.Fatalf("%v is the fault of no field", err)
		}
	})
}

// readsBack fails if a text that T takes is printed as one that reads differently.
func readsBack[T comparable, P interface {
	*T
	UnmarshalText([]byte) error
}](t *testing.T, text string, write func(T) string) {
	t.Helper()
	var first, second T
	if P(&first).UnmarshalText([]byte(text)) != nil {
		return
	}
	if err := P(&second).UnmarshalText([]byte(write(first))); err != nil || first != second {
		t.Fatalf("the %T is printed as %s, which reads as %s, %v", first, write(first), write(second), err)
	}
}

func FuzzQuantities(f *testing.F) {
	addTexts(f, "1h30m", "1.5 days, 2 hours and 1 ns", "292y", "1.5 GB", "256MiB", "9007199254740993", "25 %", "2027-10-31 02:30 Europe/Berlin", "2027-03-01T01:00:00.5+05:30")
	f.Fuzz(func(t *testing.T, text string) {
		readsBack(t, text, spec.Duration.String)
		readsBack(t, text, spec.Bytes.String)
		readsBack(t, text, spec.Share.String)
		readsBack(t, text, func(at spec.Time) string { return time.Time(at).Format(time.RFC3339) })
		if length, err := spec.ParseDuration(text); err == nil && length < 0 {
			t.Fatalf("the length is %s", length)
		}
	})
}

// A stored name is one line, and is cleaned no further when it is saved again.
func FuzzNames(f *testing.F) {
	addTexts(f, " Web-1 ", "Rôle:İx; b", "52-54-0-a-34-56", "a\nb")
	f.Fuzz(func(t *testing.T, text string) {
		mac := func(text string) (string, error) { return spec.CleanMAC(text), nil }
		for i, clean := range []func(string) (string, error){spec.CleanName, spec.CleanWideName, spec.CleanNodeName, spec.CleanTag, mac} {
			if name, err := clean(text); err == nil {
				if again, err := clean(name); err != nil || again != name || strings.ContainsFunc(name, unicode.IsControl) {
					t.Fatalf("cleaner %d gives %q, and then %q, %v", i, name, again, err)
				}
			}
		}
	})
}
