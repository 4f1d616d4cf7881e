package spec

import "testing"

func TestSettings(t *testing.T) {
	const clean = `{"rack":12,"site":"ams 1"}`
	for text, want := range map[string]string{
		"site=ams 1\nrack=12\n": clean,
		"\ufeff# where\r\n\r\n  site = ams 1 \r\nrack\t=12 # top row": clean,
		"site='ams 1'\rexport rack=12\r":                              clean,
		"\xff\xfea\x00=\x001\x00\r\x00\n\x00":                         `{"a":1}`,
		"site: ams 1\nrack: 12\n":                                     clean,
		`{"site": "ams 1", "rack": 12}`:                               clean,
		"url: http://a/?b=c":                                          `{"url":"http://a/?b=c"}`,
		"a=\"12\"\nb=07\nc=1.10\nd=true\ne=\nf=null\ng=x=y#z":         `{"a":"12","b":"07","c":1.10,"d":true,"e":"","f":"null","g":"x=y#z"}`,
		`a="room #4" # "old"`:                                         `{"a":"room #4"}`,
		"a=1\nb\n":                                                    "f:2: write this line as key=value, or start it with #",
		"a=1\n\na=2\n":                                                "f:3: a: the key is given twice; the first is on line 1",
		"a=\"1\n":                                                     "f:1: a value that starts with a quote must end with it, on the same line",
		"a=1\nb=\xe9\n":                                               "f:2: this line is not UTF-8 text: save the file as UTF-8",
	} {
		var v Value
		docs, err := ParseSettings("f", []byte(text))
		if err == nil {
			err = docs[0].Decode(&v)
		}
		got := v.Text()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}
