package zookeeper

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/zookeeper/internal/backups"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// observeBackups returns nil if none are wanted. A read that fails is part of what it returns, so that the members are still looked after.
func (p *pass) observeBackups(ctx context.Context) *backups.Observation {
	spec := p.ensemble.Spec.Backup
	if spec == nil {
		return nil
	}
	seen := &backups.Observation{Now: p.now, Recorded: p.ensemble.Status.LastBackupTime}
	seen.Reported = meta.FindStatusCondition(p.ensemble.Status.Conditions, arcusv1.ConditionBackupHealthy).DeepCopy()
	if seen.Schedule, seen.Unfit = backups.ParseSchedule(spec); seen.Unfit == nil && p.stage() == stageFormed {
		seen.Unfit = cmp.Or(p.observeRuns(ctx, seen), p.checkPlace(ctx, "spec.backup", spec.ClaimName, spec.S3))
	}
	return seen
}

func (p *pass) observeRuns(ctx context.Context, seen *backups.Observation) error {
	cronJob, jobs := &batchv1.CronJob{}, &batchv1.JobList{}
	if err := p.Client.Get(ctx, client.ObjectKey{Namespace: p.build.Namespace, Name: p.build.Name}, cronJob); err != nil {
		return client.IgnoreNotFound(err)
	}
	seen.CronJob = cronJob
	if err := p.Client.List(ctx, jobs, client.InNamespace(p.build.Namespace), client.MatchingLabels(p.build.JobLabels(resources.BackupApp))); err != nil {
		return err
	}
	slices.SortFunc(jobs.Items, func(a, b batchv1.Job) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	for i := range jobs.Items {
		// A deleted namesake may have left older ones.
		if job := &jobs.Items[i]; job.DeletionTimestamp == nil && !job.CreationTimestamp.Before(&cronJob.CreationTimestamp) {
			run, err := fleet.ObserveRun(ctx, p.Client, p.Fresh, job, p.now)
			if err != nil {
				return err
			}
			seen.Runs = append(seen.Runs, run)
		}
	}
	// Listing Events is dear, and none is of interest before a Job is due.
	if seen.Schedule.Next(cmp.Or(cronJob.Status.LastScheduleTime, &cronJob.CreationTimestamp).Time).After(p.now) {
		return nil
	}
	latest, err := fleet.LatestEvent(ctx, p.Fresh, cronJob)
	if latest.Reason == "FailedCreate" {
		seen.Rejection, err = fleet.LatestWarning(ctx, p.Fresh, cronJob, latest.Reason)
	}
	return err
}

// checkPlace returns what is missing for a job to reach the backups, so that nobody has to wait for one to find out.
func (p *pass) checkPlace(ctx context.Context, field, claimName string, bucket *arcusv1.S3Bucket) error {
	if claimName != "" {
		if err := p.checkNamed(ctx, "PersistentVolumeClaim", claimName, field+".claimName", &corev1.PersistentVolumeClaim{}); err != nil {
			return err
		}
	}
	if bucket == nil {
		return nil
	}
	err := p.checkNamed(ctx, "Secret", bucket.CredentialsSecretName, field+".s3.credentialsSecretName", &corev1.Secret{},
		agentapi.AccessKeyVariable, agentapi.SecretKeyVariable)
	if err != nil || bucket.CA == nil {
		return err
	}
	ca := bucket.CA.WithDefaults()
	if ca.SecretName != "" {
		return p.checkNamed(ctx, "Secret", ca.SecretName, field+".s3.ca.secretName", &corev1.Secret{}, ca.Key)
	}
	return p.checkNamed(ctx, "ConfigMap", ca.ConfigMapName, field+".s3.ca.configMapName", &corev1.ConfigMap{}, ca.Key)
}

// checkNamed reads past the cache, which holds only what the operator made.
func (p *pass) checkNamed(ctx context.Context, kind, name, field string, object client.Object, keys ...string) error {
	if err := p.Fresh.Get(ctx, client.ObjectKey{Namespace: p.ensemble.Namespace, Name: name}, object); apierrors.IsNotFound(err) {
		return fmt.Errorf("%s %s, which %s names, does not exist: create it", kind, name, field)
	} else if err != nil {
		return fmt.Errorf("reading %s %s, which %s names: %w", kind, name, field, err)
	}
	for _, key := range keys {
		if !holds(object, key) {
			return fmt.Errorf("%s %s, which %s names, has nothing under the key %s: add that", kind, name, field, key)
		}
	}
	return nil
}

func holds(object client.Object, key string) bool {
	switch object := object.(type) {
	case *corev1.Secret:
		return len(object.Data[key]) > 0
	case *corev1.ConfigMap:
		return object.Data[key] != "" || len(object.BinaryData[key]) > 0
	}
	return false
}
