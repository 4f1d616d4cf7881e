package expr

import (
	"strings"
	"testing"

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
