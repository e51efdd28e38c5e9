//go:build integration && javaclient

package auth

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestTheJavaClientHasThePermissionsOfTheManual(t *testing.T) {
	l := newLab(t)
	for _, k := range []kind{plain, replicated} {
		t.Run(k.name, func(t *testing.T) {
			c := l.newCache(t, k)
			users, needs := c.addUsersOfEachPermission(), manualTable(t, k)
			const everyCharacter = " !\"#$%&'()*+,-./09:;<=>?@AZ[\\]^_`az{|}~"
			c.addUser("odd_name.~2", "kv")
			c.user("odd_name.~2").Verifier = agentapi.NewVerifier(everyCharacter, "salt")
			n := c.start()
			binding := map[string][]byte{"ARCUS_ADDRESS": []byte(c.ensemble.String()), "ARCUS_SERVICE_CODE": []byte(c.code)}
			java := traffic.Drive(t, binding, traffic.JavaCommand(t, "testdata/Permissions.java")...)

			for user, permissions := range users {
				assert.Equal(t, "connected", java("as", user, loginOf(user).Password))
				for _, command := range []string{"get", "set", "incr", "mget", "lop", "sop", "mop", "bop", "delete", "touch", "getattr", "gat", "flush_prefix"} {
					want := map[bool]string{true: "allowed", false: "refused"}[suffices(permissions, needs[command])]
					assert.Equal(t, want, java(command), "%s as %q", command, user)
				}
			}
			assert.Equal(t, "connected", java("as", "odd_name.~2", everyCharacter))
			assert.Equal(t, "allowed", java("get"))
			assert.Zero(t, n.stat("auth_errors"))
		})
	}
}
