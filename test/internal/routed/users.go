package routed

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// AllPermissions begins with the five item types.
var AllPermissions = []string{"kv", "list", "set", "map", "btree", "attr", "scan", "flush", "admin"}

// Users is a cache's file of users. A change takes effect with Publish.
type Users struct {
	agentapi.Auth
	Volume
	Path string
}

// NewUsers publishes a file that requires logins, with the internal user and the given ones, by name with their permissions.
func NewUsers(t testing.TB, permissions map[string][]string) *Users {
	u := &Users{Volume: NewVolume(t)}
	u.Path = u.File(agentapi.AuthKey)
	u.Auth = agentapi.Auth{Required: true, ClosesZnodes: true, ZooKeeper: []agentapi.Login{{Name: "cache", Password: rand.Text()}}}
	u.Login = u.Add(agentapi.InternalUser, "", AllPermissions...)
	for name, granted := range permissions {
		u.Add(name, name, granted...)
	}
	u.Publish()
	return u
}

// Password returns a user's. It holds no space, at which some clients would cut it.
func Password(name string) string { return "secret-of-" + name }

// Add makes a login. A client certificate names it by its account.
func (u *Users) Add(name, account string, permissions ...string) agentapi.Login {
	u.Users = append(u.Users, agentapi.User{Name: name, Account: account, Permissions: permissions, Verifier: agentapi.NewVerifier(Password(name), rand.Text())})
	return agentapi.Login{Name: name, Password: Password(name)}
}

// User returns one to be changed.
func (u *Users) User(name string) *agentapi.User {
	return &u.Users[slices.IndexFunc(u.Users, func(user agentapi.User) bool { return user.Name == name })]
}

// Remove ends a login.
func (u *Users) Remove(name string) {
	u.Users = slices.DeleteFunc(u.Users, func(user agentapi.User) bool { return user.Name == name })
}

// Publish writes the file, with a new revision.
func (u *Users) Publish() {
	u.Revision = rand.Text()
	content, err := json.Marshal(u.Auth)
	require.NoError(u.t, err)
	u.Write(map[string][]byte{agentapi.AuthKey: content})
}
