package query

import (
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
)

// ShortestID is the fewest digits that count as a short id. With fewer, a name
// such as db01 would, once its node was gone, mean whichever id began like it.
const ShortestID = 8

// Find returns the id of the one row of from that ref names: by id, else by
// name, else by name in any letter case, else by the start of an id.
func Find(from *gorm.DB, noun, ref string) (uuid.UUID, error) {
	ref = models.Text(strings.TrimSpace(ref), maxValueLength)
	var ways []clause.Expr
	if id, err := uuid.Parse(ref); err == nil {
		ways = append(ways, gorm.Expr("id = ?", id))
	}
	ways = append(ways, gorm.Expr("lower(name) = lower(?) AND name = ?", ref, ref), gorm.Expr("lower(name) = lower(?)", ref))
	if low, high, ok := idRange(ref); ok {
		ways = append(ways, gorm.Expr("id BETWEEN ? AND ?", low, high))
	}
	from = from.Session(&gorm.Session{})
	for _, way := range ways {
		if id, err := Only(from.Where(way), noun, ref); !models.Refused(err, models.NotFound) {
			return id, err
		}
	}
	return uuid.Nil, NotFound(noun, ref)
}

// FindByPart returns the one id in from that has part anywhere in it.
func FindByPart(from *gorm.DB, noun, part string) (uuid.UUID, error) {
	part = models.Text(strings.TrimSpace(part), maxValueLength)
	if id, err := uuid.Parse(part); err == nil {
		return Only(from.Where("id = ?", id), noun, part)
	}
	if part == "" {
		return uuid.Nil, NotFound(noun, part)
	}
	return Only(from.Where("strpos(id::text, lower(?)) > 0", part), noun, part)
}

// Only returns the id of the one row of from, which holds those that fit ref.
func Only(from *gorm.DB, noun, ref string) (uuid.UUID, error) {
	var ids uuid.UUIDs
	switch err := from.Order("id").Limit(5).Pluck("id", &ids).Error; {
	case err != nil:
		return uuid.Nil, err
	case len(ids) == 0:
		return uuid.Nil, NotFound(noun, ref)
	case len(ids) > 1:
		return uuid.Nil, models.Refuse(models.Ambiguous, "more than one %s fits %q; use an id, such as %s", noun, ref, strings.Join(ids.Strings(), " or "))
	}
	return ids[0], nil
}

// NotFound is the refusal for a reference that names nothing.
func NotFound(noun, ref string) error {
	return models.Refuse(models.NotFound, "there is no %s %q", noun, ref)
}

// Take reads the one row of from, or refuses because it is gone.
func Take[T any](from *gorm.DB, noun, ref string) (T, error) {
	var row T
	result := from.Limit(1).Scan(&row)
	if result.Error == nil && result.RowsAffected == 0 {
		return row, NotFound(noun, ref)
	}
	return row, result.Error
}

// Get reads the one row of from that ref names.
func Get[T any](from *gorm.DB, noun, ref string) (T, error) {
	from = from.Session(&gorm.Session{})
	id, err := Find(from, noun, ref)
	if err != nil {
		var none T
		return none, err
	}
	return Take[T](from.Where("id = ?", id), noun, ref)
}

// ShortID is the condition that text is the id in a column, or its start.
func ShortID(column, text string) clause.Expr {
	if low, high, ok := idRange(text); ok {
		return gorm.Expr(column+" BETWEEN ? AND ?", low, high)
	}
	return gorm.Expr("false")
}

// idRange returns the first and last ids that start with prefix.
func idRange(prefix string) (low, high uuid.UUID, ok bool) {
	digits := strings.ReplaceAll(prefix, "-", "")
	if len(digits) < ShortestID || len(digits) > 32 {
		return low, high, false
	}
	low, lowErr := uuid.Parse(digits + strings.Repeat("0", 32-len(digits)))
	high, highErr := uuid.Parse(digits + strings.Repeat("f", 32-len(digits)))
	return low, high, lowErr == nil && highErr == nil
}
