package users

import (
	"bytes"
	"crypto/hmac"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// User is a name with one password.
type User struct {
	Name     string
	Rights   Rights
	verifier agentapi.Verifier
}

// HasPassword takes about a millisecond.
func (u *User) HasPassword(password string) bool {
	return hmac.Equal(agentapi.NewVerifier(password, u.verifier.Salt).StoredKey, u.verifier.StoredKey)
}

// Table is the users of one revision. It never changes.
type Table struct {
	Revision string
	// Required is false while a client that has not logged in has every right.
	Required bool
	// byAccount has each user's newest login, under the name that a certificate shows.
	byName, byAccount map[string]*User
}

// NewTable returns the users of an Auth.
func NewTable(auth *agentapi.Auth) *Table {
	t := &Table{Revision: auth.Revision, Required: auth.Required, byName: map[string]*User{}, byAccount: map[string]*User{}}
	for _, user := range auth.Users {
		t.byName[user.Name] = &User{user.Name, rightsOf(user.Permissions), user.Verifier}
		if user.Account != "" {
			t.byAccount[user.Account] = t.byName[user.Name]
		}
	}
	return t
}

// Find returns the user with a name, or nil.
func (t *Table) Find(name string) *User { return t.byName[name] }

// Users returns all, in no order.
func (t *Table) Users() (all []*User) {
	for _, user := range t.byName {
		all = append(all, user)
	}
	return all
}

// Successor returns what has become of a user of another table. It is nil if the user is gone, or has another password.
func (t *Table) Successor(former *User) *User {
	if user := t.byName[former.Name]; user != nil && bytes.Equal(user.verifier.StoredKey, former.verifier.StoredKey) {
		return user
	}
	return nil
}

// Upholds reports whether a login under another table has given no more than it would now.
func (t *Table) Upholds(former *User) bool {
	user := t.Successor(former)
	return user != nil && user.Rights.Cover(former.Rights)
}
