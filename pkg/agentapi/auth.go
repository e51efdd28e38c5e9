package agentapi

import (
	"fmt"
	"io"
	"time"

	"github.com/xdg-go/scram"
)

// AuthKey is the key of an Auth, as JSON, in a cache's Secret.
const AuthKey = "agent.json"

// InternalUser is the name of the user as whom the agents and the plugin log in. After a rotation, a number follows it.
const InternalUser = "_operator"

// The least that SCRAM clients accept. Generated passwords do not depend on it, and each login costs a client so many hashes.
const scramIterations = 4096

// Auth says who may use a cache, and who its agents are. It reaches them as a file from a Secret, which changes while they run.
type Auth struct {
	// Revision changes with everything else here, and tells nothing about it.
	Revision string `json:"revision"`
	// Required is false while clients that do not log in have every right.
	Required bool   `json:"required"`
	Users    []User `json:"users"`
	// Login is that of the internal user.
	Login Login `json:"login"`
	// ZooKeeper holds all the digest credentials that a session presents. There are several while one replaces another.
	ZooKeeper []Login `json:"zooKeeper"`
	// ClosesZnodes is true if only those may change the cache's znodes.
	ClosesZnodes bool `json:"closesZnodes"`
}

// Login is a name and its password.
type Login struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// Format prints only the name, whatever the verb.
func (l Login) Format(out fmt.State, _ rune) { _, _ = io.WriteString(out, l.Name) }

// User is a name under which a client can log in.
type User struct {
	Name        string   `json:"name"`
	Permissions []string `json:"permissions"`
	Verifier    Verifier `json:"verifier"`
	// Account is the user's name in the spec, by which a client certificate names it. Only its newest login has it, and the internal user none.
	Account string `json:"account,omitempty"`
}

// Verifier is what a server needs to check a password by SCRAM-SHA-256.
type Verifier struct {
	Iterations int    `json:"iterations"`
	Salt       string `json:"salt"`
	StoredKey  []byte `json:"storedKey"`
	ServerKey  []byte `json:"serverKey"`
}

// NewVerifier takes the password byte for byte, as ARCUS's clients do.
func NewVerifier(password, salt string) Verifier {
	// Neither fails, except in Go's strict FIPS mode, which has no MD5 for the ring either.
	client, _ := scram.SHA256.NewClientUnprepped("", password, "")
	keys, _ := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: salt, Iters: scramIterations})
	return Verifier{Iterations: scramIterations, Salt: salt, StoredKey: keys.StoredKey, ServerKey: keys.ServerKey}
}

// AuthStatus says how far a cache node follows its Auth.
type AuthStatus struct {
	// Seen is the revision in the agent's file, and Applied the one by which logins are checked.
	Seen    string `json:"seen"`
	Applied string `json:"applied,omitempty"`
	// Required is true while new connections have to log in.
	Required bool `json:"required,omitempty"`
	// Failure is why the file cannot be read or applied.
	Failure string `json:"failure,omitempty"`
	// NoSASL is true if the server is not started, because it would have to check logins and cannot.
	NoSASL    bool      `json:"noSASL,omitempty"`
	Lingering Lingering `json:"lingering,omitzero"`
}

// Lingering describes the open connections that may have rights which have been taken away. Only a restart ends them.
type Lingering struct {
	Connections int       `json:"connections"`
	Since       time.Time `json:"since"`
	// Client is the IP address of one of them.
	Client string `json:"client"`
	// Anonymous is true if any is from before logins were required.
	Anonymous bool `json:"anonymous,omitempty"`
}
