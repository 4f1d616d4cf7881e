package dbtest

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// canary is a word that no SQL of Drover's has. A test puts it in what a person would type.
const canary = "zqx"

// spelledName is the one way in which a typed name may stand in SQL: with all but letters and digits as escapes.
var spelledName = regexp.MustCompile(`U&'([a-z0-9_]|\\\+[0-9A-F]{6})*'`)

// OnlyPlaceholders fails if typed text, marked by the word zqx, has reached the SQL of a condition, or if PostgreSQL could not take its values.
func OnlyPlaceholders(t testing.TB, condition clause.Expr) {
	t.Helper()
	statement := &gorm.Statement{DB: &gorm.DB{Config: &gorm.Config{Dialector: postgres.New(postgres.Config{})}}}
	condition.Build(statement)
	sql := spelledName.ReplaceAllString(statement.SQL.String(), "name")
	if strings.Contains(strings.ToLower(sql), canary) || strings.ContainsFunc(sql, func(r rune) bool { return r == '?' || r == ';' || r > '~' }) ||
		strings.Count(sql, "'")%2 != 0 || strings.Count(sql, "(") != strings.Count(sql, ")") {
		t.Fatalf("the SQL is %s", sql)
	}
	for _, value := range statement.Vars {
		if text, _ := value.(string); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Fatalf("%q is a value of %s", text, sql)
		}
	}
}
