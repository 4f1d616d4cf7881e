package models

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// LogLine is a line of any log: an event, a line that a program printed, or a move of an active model.
type LogLine struct {
	Event
	// Part counts the lines that share an ID.
	Part int
	// Origin names what printed it.
	Origin string
	Move   Transition `gorm:"embedded;embeddedPrefix:move_"`
}

// Place is where a line stands in its log. Places sort as their lines do, and the empty one comes before all.
type Place string

// Place returns the line's place.
func (l LogLine) Place() Place {
	return Place(fmt.Sprintf("%014x%012x%05x", l.Time.UnixMicro(), l.ID, l.Part))
}

var placeForm = regexp.MustCompile(`^([0-9a-f]{14})([0-9a-f]{12})([0-9a-f]{5})$`)

// Split returns what a place is made of, or false if it is none.
func (p Place) Split() (at time.Time, id, part int64, ok bool) {
	found := placeForm.FindStringSubmatch(string(p))
	if found == nil {
		return at, 0, 0, false
	}
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(found[i], 16, 64) // the pattern admits only numbers that fit
		return n
	}
	return time.UnixMicro(number(1)).UTC(), number(2), number(3), true
}

// LogWindow is a stretch of a log with nothing left out.
type LogWindow struct {
	// Lines come oldest first.
	Lines []LogLine
	// From and To are how far it was read. With a filter they may lie well beyond its lines.
	From, To Place
	// Older and Newer say that the log goes on beyond them.
	Older, Newer bool
	// Cursor is the moment at which it was read.
	Cursor string
	// Moved says that more has been written than one window holds, so this one does not join the reader's.
	Moved bool
	// Lost says that the line which was asked for, or from which to go on, is not there.
	Lost bool
}
