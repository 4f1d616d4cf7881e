package expr

import (
	"strings"
	"testing"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"
)

func TestAFunctionRefusesAHugeResultBeforeMakingIt(t *testing.T) {
	evaluate := func(text string) (any, error) {
		c, err := compile(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		return c.evaluate(interpreter.EmptyActivation())
	}
	for _, text := range []string{
		"s.replace('', s)", "s.replace('x', s, -1)", "regex.replace(s, '', s)", "s.split('').join(s)",
		"'%s'.format([lists.range(3000).map(i, s)])", "[lists.range(2000)].map(l, l.map(i, l).flatten())",
	} {
		if _, err := evaluate("['" + strings.Repeat("x", 3000) + "'].map(s, " + text + ")"); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
			t.Errorf("%s: %v", text, err)
		}
	}
	for _, text := range []string{
		"'aa'.replace('a', 'b', 1) == 'ba'", "regex.replace('ab', 'a+', 'c') == 'cb'", "['a', 'b'].join() + ['a', 'b'].join('-') == 'aba-b'",
		"'%d'.format([1]) == '1'", "[[1], [2]].flatten() == [1, 2]", "[[[1]]].flatten(2) == [1]", "dyn([1, [2]]).flatten() == [1, 2]", "[1, [2]].flatten() == [1, 2]", "dyn([1]).flatten() == [1]",
	} {
		if got, err := evaluate(text); err != nil || got.(interface{ Value() any }).Value() != true {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func TestSharedListsCannotHideWork(t *testing.T) {
	doubled := func(start, step string) string { return start + strings.Repeat(step, 45) }
	for text, want := range map[string]string{
		doubled("[1]", ".map(a, [a, a])") + ".all(a, a == a)":                            "limit of 4 MiB",
		doubled("[1]", ".map(a, {1: a, 2: a})") + ".all(a, a != a)":                      "limit of 4 MiB",
		"2 in optional.of([1])" + strings.Repeat(".optMap(a, a + a)", 18) + ".value()":   "limit of 4 MiB",
		"[lists.range(100)].map(l, l.map(i, l)).all(d, lists.range(500).all(i, d == d))": "100000 steps",
		"lists.range(50000).distinct().size() > 0":                                       "100000 steps",
		"sets.equivalent(lists.range(40000), lists.range(40000))":                        "100000 steps",

		"lists.range(1000).map(i, [i, 'a']).filter(p, p == [7, 'a']) + [[]] == [[7, 'a'], []]": "",
		"sets.contains(lists.range(100), [1, 2]) && [1, 1, 2].distinct() == [1, 2]":            "",
	} {
		c, err := compile(text, nil)
		if err != nil {
			t.Errorf("%.60s: %v", text, err)
			continue
		}
		got, err := c.evaluate(interpreter.EmptyActivation())
		if want == "" && got != types.True || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.60s: %v, %v", text, got, err)
		}
	}
}

func TestATypeCannotDoubleFromMacroToMacro(t *testing.T) {
	for text, want := range map[string]string{
		"[1]" + strings.Repeat(".map(a, {a: a})", 40):               "list(map(dyn, dyn))",
		"optional.of(1)" + strings.Repeat(".optMap(a, {a: a})", 10): "optional_type(map(dyn, dyn))",
	} {
		if c, err := compile(text, nil); err != nil || c.gives.String() != want {
			t.Errorf("%.40s gives %.100v, %v", text, c.gives, err)
		}
	}
	if _, err := compile("true && cpus.all(a, a)", nil); err == nil || !strings.HasPrefix(err.Error(), "at character 9: cpus is not known") {
		t.Error(err)
	}
}
