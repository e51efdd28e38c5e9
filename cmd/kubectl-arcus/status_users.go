package main

import (
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// authStatus is the operator's word on a cache that asks for authentication.
type authStatus struct {
	Active bool `json:"active"`
	// Message is why it is not active, or what to know although it is.
	Message string               `json:"message,omitempty"`
	Users   []arcusv1.UserStatus `json:"users,omitempty"`
}

func authStatusOf(cache *arcusv1.ArcusMemcached) *authStatus {
	if !cache.Spec.Auth.IsEnabled() {
		return nil
	}
	condition := meta.FindStatusCondition(cache.Status.Conditions, arcusv1.ConditionAuthActive)
	if condition == nil {
		return &authStatus{Message: "the operator has not reported on it"}
	}
	return &authStatus{Active: condition.Status == metav1.ConditionTrue, Message: condition.Message, Users: cache.Status.Users}
}

// printText begins with a line without cells, which ends the table above it.
func (a authStatus) printText(out io.Writer) {
	headline := "Authentication is not active"
	if a.Active {
		headline = "Authentication is active"
	}
	if a.Message != "" {
		headline += ": " + a.Message
	}
	printRow(out, headline)
	printRow(out, "USER", "USERNAME", "SECRET", "IN EFFECT", "FORMER LOGIN", "MESSAGE")
	for _, user := range a.Users {
		printRow(out, user.Name, user.Username, user.SecretName, fmt.Sprint(user.InEffect), goodUntil(user), user.Message)
	}
}

func goodUntil(user arcusv1.UserStatus) string {
	if user.FormerUntil == nil {
		return ""
	}
	return "good until " + user.FormerUntil.UTC().Format(time.RFC3339)
}
