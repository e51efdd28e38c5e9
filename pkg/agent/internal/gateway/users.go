package gateway

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// RevisionUser has the revision as its salt, which shows what a server has loaded. Nobody knows its password.
const RevisionUser = "_revision"

// Where the server looks for the name of its group of users, and then for those.
const (
	mappingParent = "/arcus_acl_mapping/"
	groupName     = "users"
	groupPath     = "/arcus_acl/" + groupName
	passwordNode  = "authPassword"
)

func readsUsers(op int, name string) bool {
	return (op == opGetData || op == opGetChildren || op == opGetChildren2) &&
		(strings.HasPrefix(name, mappingParent) || strings.HasPrefix(name+"/", groupPath+"/"))
}

func answerRead(auth *agentapi.Auth, r request, name string) []byte {
	data, children, exists := lookUp(auth, name)
	if !exists {
		return replyHeader(r.xid, codeNoNode)
	}
	reply := replyHeader(r.xid, 0)
	if r.op == opGetData {
		return reply.text(data).zeros(statsSize)
	}
	reply = reply.number(len(children))
	for _, child := range children {
		reply = reply.text(child)
	}
	if r.op == opGetChildren2 {
		return reply.zeros(statsSize)
	}
	return reply
}

func lookUp(auth *agentapi.Auth, name string) (data string, children []string, exists bool) {
	if strings.HasPrefix(name, mappingParent) {
		return groupName, nil, true
	}
	if name == groupPath {
		children = []string{RevisionUser}
		for _, user := range auth.Users {
			children = append(children, user.Name)
		}
		return "", children, true
	}
	username, property, hasProperty := strings.Cut(strings.TrimPrefix(name, groupPath+"/"), "/")
	user, exists := findUser(auth, username)
	if hasProperty {
		return formatVerifier(user.Verifier), nil, exists && property == passwordNode
	}
	return strings.Join(user.Permissions, ","), []string{passwordNode}, exists
}

func findUser(auth *agentapi.Auth, name string) (user agentapi.User, exists bool) {
	if name == RevisionUser {
		key := sha256.Sum256([]byte(rand.Text()))
		return agentapi.User{
			Permissions: []string{"none"}, Verifier: agentapi.Verifier{Iterations: 4096, Salt: auth.Revision, StoredKey: key[:], ServerKey: key[:]},
		}, true
	}
	if i := slices.IndexFunc(auth.Users, func(user agentapi.User) bool { return user.Name == name }); i >= 0 {
		return auth.Users[i], true
	}
	return user, false
}

func formatVerifier(v agentapi.Verifier) string {
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", v.Iterations, encode([]byte(v.Salt)), encode(v.StoredKey), encode(v.ServerKey))
}
