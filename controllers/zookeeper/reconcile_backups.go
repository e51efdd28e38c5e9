package zookeeper

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// restore fills an ensemble that was started empty for that purpose, and no other.
func (p *pass) restore(ctx context.Context) error {
	job, source := p.build.RestoreJob(), p.ensemble.Spec.Restore
	switch {
	case p.stage() != stageRestoring:
		return p.applier.Remove(ctx, job)
	case slices.ContainsFunc(p.fleet.Pods, func(pod *fleet.Pod) bool { return !synced(pod) }):
		return nil
	case source == nil:
		return p.enterStage(ctx, stageFormed)
	}
	if err := p.checkClaim(ctx, arcusv1.ReasonRestoreFailed, "spec.restore.claimName", source.ClaimName); err != nil {
		return err
	}
	if err := p.applier.Apply(ctx, job); err != nil {
		return err
	}
	if job.Status.Succeeded > 0 {
		p.event(corev1.EventTypeNormal, "Restored", "Restored a backup from claim %s", source.ClaimName)
		return p.enterStage(ctx, stageFormed)
	}
	failure, err := p.jobFailure(ctx, resources.RestoreApp)
	if failure != "" {
		return status.Because(arcusv1.ReasonRestoreFailed, "cannot restore (%s): correct spec.restore, or delete Job %s to try again", failure, job.Name)
	}
	return cmp.Or[error](err, status.Because(arcusv1.ReasonRestoring, "restoring a backup"))
}

// applyBackups waits for the ensemble to form: an empty one would push good backups out.
func (p *pass) applyBackups(ctx context.Context) error {
	cronJob, backup := p.build.BackupCronJob(), p.ensemble.Spec.Backup
	wanted := backup != nil && p.stage() == stageFormed
	if err := p.applier.ApplyIf(ctx, wanted, cronJob); err != nil || !wanted {
		return err
	}
	p.lastBackup = cronJob.Status.LastSuccessfulTime
	if err := p.checkClaim(ctx, arcusv1.ReasonBackupFailed, "spec.backup.claimName", backup.ClaimName); err != nil {
		return err
	}
	failure, err := p.jobFailure(ctx, resources.BackupApp)
	if failure != "" {
		return status.Because(arcusv1.ReasonBackupFailed, "the last backup failed (%s): see the pods of CronJob %s", failure, cronJob.Name)
	}
	return err
}

func (p *pass) checkClaim(ctx context.Context, reason, field, name string) error {
	err := p.Fresh.Get(ctx, client.ObjectKey{Namespace: p.ensemble.Namespace, Name: name}, &corev1.PersistentVolumeClaim{})
	if apierrors.IsNotFound(err) {
		return status.Because(reason, "PersistentVolumeClaim %s, which %s names, does not exist: create it", name, field)
	}
	return err
}

// jobFailure returns why the newest pod of a job that has come to anything did not succeed, or "".
func (p *pass) jobFailure(ctx context.Context, app string) (string, error) {
	var pods corev1.PodList
	err := p.Client.List(ctx, &pods, client.InNamespace(p.ensemble.Namespace), client.MatchingLabels(p.build.JobLabels(app)))
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for i := range pods.Items {
		switch pod := &pods.Items[i]; pod.Status.Phase {
		case corev1.PodSucceeded:
			return "", err
		case corev1.PodFailed:
			for _, container := range pod.Status.ContainerStatuses {
				if ended := container.State.Terminated; ended != nil {
					return cmp.Or(ended.Message, ended.Reason), err
				}
			}
			return cmp.Or(pod.Status.Message, "pod "+pod.Name+" failed"), err
		case corev1.PodPending:
			if cause := (&fleet.Pod{Name: pod.Name, Object: pod}).Diagnose(p.now); cause != nil {
				return cause.Message, err
			}
		}
	}
	return "", err
}
