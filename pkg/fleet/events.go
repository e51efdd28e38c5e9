package fleet

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	// These differ from one try to the next: a generated name, and the ids of requests.
	generatedName = regexp.MustCompile(`^\(combined from similar events\): |Error creating( job)?: [\w.]+ "[^"]*" is (forbidden|invalid): `)
	requestID     = regexp.MustCompile(`(?i),? ?(request|operation|trace|correlation)[-_ ]?id[:=]? ?"?[-\w]+"?`)
)

// LatestEvent returns the last Event about an object, or an empty one.
func LatestEvent(ctx context.Context, fresh client.Reader, object client.Object) (corev1.Event, error) {
	events, err := eventsAbout(ctx, fresh, object)
	return slices.MaxFunc(append(events, corev1.Event{}), byTime), err
}

// LatestWarning returns the words of the last warning about an object that has one of the reasons, or "". They stay the same
// while the cause does.
func LatestWarning(ctx context.Context, fresh client.Reader, object client.Object, reasons ...string) (string, error) {
	events, err := eventsAbout(ctx, fresh, object)
	return steadyWarning(events, reasons), err
}

func steadyWarning(events []corev1.Event, reasons []string) string {
	events = slices.DeleteFunc(events, func(e corev1.Event) bool {
		return e.Type != corev1.EventTypeWarning || len(reasons) > 0 && !slices.Contains(reasons, e.Reason)
	})
	// The kubelet's own timeout takes turns with the error behind it.
	if telling := slices.DeleteFunc(slices.Clone(events), func(e corev1.Event) bool {
		return strings.HasPrefix(e.Message, "Unable to attach or mount volumes")
	}); len(telling) > 0 {
		events = telling
	}
	message := slices.MaxFunc(append(events, corev1.Event{}), byTime).Message
	return requestID.ReplaceAllString(generatedName.ReplaceAllString(message, ""), "")
}

func eventsAbout(ctx context.Context, fresh client.Reader, object client.Object) ([]corev1.Event, error) {
	var events corev1.EventList
	err := fresh.List(ctx, &events, client.InNamespace(object.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(object.GetUID())})
	return events.Items, err
}

// Timestamps have whole seconds; names end in the nanosecond of the first occurrence.
func byTime(a, b corev1.Event) int {
	return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), strings.Compare(a.Name, b.Name))
}
