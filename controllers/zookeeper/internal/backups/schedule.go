package backups

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The operator's image has none.

	"github.com/robfig/cron/v3"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// A Job may run for this long.
const lateness = time.Hour

// Schedule is read by the library that Kubernetes reads it with.
type Schedule struct {
	times cron.Schedule
	// zone is nil if it is that of the controller manager, which cannot be asked.
	zone *time.Location
}

// ParseSchedule returns an error that names the field and the cure.
func ParseSchedule(spec *arcusv1.Backup) (s Schedule, err error) {
	if s.times, err = cron.ParseStandard(strings.TrimSpace(spec.Schedule)); err != nil {
		return s, fmt.Errorf("spec.backup.schedule is no cron expression (%w): write one such as \"0 3 * * *\"", err)
	}
	if s.Next(time.Unix(0, 0)).IsZero() {
		return s, fmt.Errorf("spec.backup.schedule %q names a day that never comes: choose another", spec.Schedule)
	}
	if spec.TimeZone != "" {
		if s.zone, err = time.LoadLocation(spec.TimeZone); err != nil {
			return s, fmt.Errorf("spec.backup.timeZone is not known (%w): use a name such as Asia/Seoul", err)
		}
	}
	return s, nil
}

// Next returns when a backup is first due after some time.
func (s Schedule) Next(after time.Time) time.Time {
	return s.times.Next(after.In(cmp.Or(s.zone, time.UTC)))
}

// deadline returns by when another backup has to have succeeded. Without a zone, the first may only seem to have been missed.
func (s Schedule) deadline(last time.Time) time.Time {
	if s.zone == nil {
		last = s.Next(last)
	}
	return s.Next(last).Add(lateness)
}
