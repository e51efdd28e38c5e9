package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

const maxOverlap = 365 * 24 * time.Hour

// rotation is what the flags ask for.
type rotation struct {
	// user is nil for all generated credentials, so that an empty name is refused.
	user           *string
	overlapSeconds *int32
}

type rotationReport struct {
	// Users are those that have a new login.
	Users []arcusv1.UserStatus `json:"users"`
	// Skipped names those with a Secret of their own.
	Skipped []string `json:"skipped,omitempty"`
}

func (r rotationReport) printText(out io.Writer) {
	printRow(out, "USER", "USERNAME", "SECRET", "FORMER LOGIN")
	for _, user := range r.Users {
		former := "has ended"
		if user.FormerUntil != nil {
			former = goodUntil(user)
		}
		printRow(out, user.Name, user.Username, user.SecretName, former)
	}
	for _, user := range r.Skipped {
		printRow(out, "User "+user+" keeps its password, which is in a Secret of its own")
	}
}

func (p *plugin) rotateCommand() *cobra.Command {
	var asked rotation
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "rotate [NAME]",
		Short: "Replace a cache's generated credentials",
		Long: "Replace a cache's generated credentials, and wait until every node has the new ones and they are in their Secrets.\n" +
			"The former ones stay good for the overlap, in which applications have to take the new username and password.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if timeout <= 0 {
				return errors.New("--timeout must be a positive duration such as 5m")
			}
			cache, err := p.askForRotation(command.Context(), args, asked)
			if err != nil {
				return err
			}
			report, err := p.awaitRotation(command.Context(), cache, asked, timeout)
			if err != nil {
				return err
			}
			return p.print(report)
		},
	}
	command.Flags().Func("user", "Rotate only the user of this `name`. The kubeconfig's user is chosen with --context.", func(name string) error {
		asked.user = &name
		return nil
	})
	command.Flags().Func("overlap", "The `duration` for which former credentials stay good. It is kept in spec.auth.overlapSeconds.", asked.setOverlap)
	command.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "How long to wait until the new credentials are in effect.")
	return command
}

func (r *rotation) setOverlap(text string) error {
	overlap, err := time.ParseDuration(text)
	if err != nil || overlap < 0 || overlap > maxOverlap || overlap%time.Second != 0 {
		return errors.New("use whole seconds, minutes or hours from 0 to 8760h, such as 90s, 30m or 24h")
	}
	r.overlapSeconds = new(int32(overlap / time.Second))
	return nil
}

// askForRotation returns the cache with its new spec. The patch replaces the whole list of users, so it holds only for the version that was read.
func (p *plugin) askForRotation(ctx context.Context, args []string, asked rotation) (cache *arcusv1.ArcusMemcached, err error) {
	err = retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: 50 * time.Millisecond, Jitter: 1}, func() error {
		if cache, err = p.findCache(ctx, args); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(cache.DeepCopy(), client.MergeFromWithOptimisticLock{})
		if err := asked.writeTo(cache, time.Now().UTC().Format(time.RFC3339Nano)); err != nil {
			return err
		}
		return p.client.Patch(ctx, cache, patch)
	})
	return cache, err
}

func (r rotation) writeTo(cache *arcusv1.ArcusMemcached, value string) error {
	auth := cache.Spec.Auth
	switch {
	case !auth.IsEnabled():
		return fmt.Errorf("%s has no credentials to rotate: set spec.auth.enabled first", cache.Name)
	case cache.DeletionTimestamp != nil:
		return fmt.Errorf("%s is being deleted", cache.Name)
	case cache.Spec.Paused:
		return errPaused(cache)
	}
	if r.overlapSeconds != nil {
		auth.OverlapSeconds = r.overlapSeconds
	}
	if r.user == nil {
		auth.Rotation = value
		return nil
	}
	switch i := slices.IndexFunc(auth.Users, func(user arcusv1.User) bool { return user.Name == *r.user }); {
	case i < 0 && *r.user == arcusv1.AppUser:
		auth.Users = append(auth.Users, arcusv1.User{Name: arcusv1.AppUser, Rotation: value})
	case i < 0:
		var names []string
		for _, user := range auth.WithDefaults().Users {
			names = append(names, user.Name)
		}
		return fmt.Errorf("%s has no user %q: choose among %s", cache.Name, *r.user, strings.Join(names, ", "))
	case auth.Users[i].SecretName != "":
		return fmt.Errorf("the password of user %s is not generated: change it in Secret %s, and with it the key username, "+
			"if the former login is to stay good for the overlap", *r.user, auth.Users[i].SecretName)
	default:
		auth.Users[i].Rotation = value
	}
	return nil
}

func (p *plugin) awaitRotation(ctx context.Context, cache *arcusv1.ArcusMemcached, asked rotation, timeout time.Duration) (report rotationReport, err error) {
	var awaited string
	// A read gets longer than the wait, so that the last one does not hide what is awaited behind an error of its own.
	reading, cancel := context.WithTimeout(ctx, timeout+30*time.Second)
	defer cancel()
	err = wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(context.Context) (bool, error) {
		now := &arcusv1.ArcusMemcached{}
		if err := p.client.Get(reading, client.ObjectKeyFromObject(cache), now); err != nil {
			return false, err
		}
		report, awaited = asked.progress(cache, now.Status)
		return awaited == "", nil
	})
	if err != nil && !errors.Is(err, context.Canceled) {
		if errors.Is(err, context.DeadlineExceeded) && awaited != "" {
			err = fmt.Errorf("after %s, %s", timeout, awaited)
		}
		err = fmt.Errorf("%w; the rotation stays in the spec, so do not repeat it: \"kubectl arcus status\" shows when it is in effect", err)
	}
	return report, err
}

// progress takes the cache as it was patched, and a later status. It returns what is awaited, or "" and the result.
func (r rotation) progress(patched *arcusv1.ArcusMemcached, status arcusv1.ArcusMemcachedStatus) (report rotationReport, awaited string) {
	progressing := meta.FindStatusCondition(status.Conditions, arcusv1.ConditionProgressing)
	if progressing == nil || progressing.ObservedGeneration < patched.Generation {
		return report, "the operator has not seen the request (check that it runs)"
	}
	why := cmp.Or(status.Message, "no cause is reported")
	report.Users = []arcusv1.UserStatus{}
	for _, user := range patched.Spec.Auth.WithDefaults().Users {
		switch i := slices.IndexFunc(status.Users, func(shown arcusv1.UserStatus) bool { return shown.Name == user.Name }); {
		case r.user != nil && *r.user != user.Name:
		case user.SecretName != "":
			report.Skipped = append(report.Skipped, user.Name)
		case i < 0 || !status.Users[i].InEffect:
			return report, fmt.Sprintf("the new login of user %s is not in effect (%s)", user.Name, why)
		default:
			report.Users = append(report.Users, status.Users[i])
		}
	}
	// The status lists neither the internal user nor ZooKeeper's credentials.
	if r.user == nil && progressing.Reason == arcusv1.ReasonUpdatingUsers {
		return report, fmt.Sprintf("the operator's own credentials are not in effect (%s)", why)
	}
	return report, ""
}
