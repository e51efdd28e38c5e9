//go:build integration

package clients

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
)

var codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")

// examples returns the code of the page, by the heading above it. Other tests check its YAML.
func examples(t *testing.T) map[string][]string {
	page, err := os.ReadFile("../../docs/applications.md")
	require.NoError(t, err)
	found := map[string][]string{}
	for _, section := range regexp.MustCompile(`(?m)^##+ `).Split(string(page), -1) {
		heading, _, _ := strings.Cut(section, "\n")
		for _, block := range codeBlock.FindAllStringSubmatch(section, -1) {
			if block[1] != "yaml" {
				found[heading] = append(found[heading], block[2])
			}
		}
	}
	return found
}

func save(t *testing.T, name, text string) (path string) {
	path = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// saveExample is save for the one block under a heading.
func saveExample(t *testing.T, name, heading string) (path string) {
	blocks := examples(t)[heading]
	require.Len(t, blocks, 1, heading)
	return save(t, name, blocks[0])
}

func run(t *testing.T, env environment, command ...string) (output, complaints string, err error) {
	var stderr bytes.Buffer
	program := exec.CommandContext(t.Context(), command[0], command[1:]...)
	program.Env, program.Stderr = os.Environ(), &stderr
	for name, value := range env {
		program.Env = append(program.Env, name+"="+string(value))
	}
	stdout, err := program.Output()
	return string(stdout), stderr.String(), err
}

// assertGreets also shows that an example fails with a wrong password, so it does not hide errors.
func assertGreets(t *testing.T, env environment, command ...string) {
	t.Helper()
	output, complaints, err := run(t, env, command...)
	require.NoError(t, err, "%s%s", output, complaints)
	assert.Equal(t, "hello\n", output)
	if env["ARCUS_PASSWORD"] != nil {
		output, _, err = run(t, env.with("ARCUS_PASSWORD", "wrong"), command...)
		assert.Error(t, err, "with a wrong password: %s", output)
	}
}

// django returns the command line that runs some code under the given settings.
func django(t *testing.T, settings, code string) []string {
	return []string{"env", "DJANGO_SETTINGS_MODULE=settings", "PYTHONPATH=" + filepath.Dir(save(t, "settings.py", settings)), python, save(t, "app.py", code)}
}

func TestTheExamplesOfTheManualRun(t *testing.T) {
	t.Parallel()
	page := examples(t)
	require.Len(t, page["Django"], 2)
	with := func(file string, program ...string) func(*testing.T, string) []string {
		return func(t *testing.T, heading string) []string {
			return append(slices.Clip(program), saveExample(t, file, heading))
		}
	}
	inPython, inPHP, inGo := with("hello.py", python), with("hello.php", "php"), with("hello.go", "go", "run")
	inDjango := func(t *testing.T, heading string) []string { return django(t, page[heading][0], page["Django"][1]) }
	runs := map[string]struct {
		protection
		command func(t *testing.T, heading string) []string
	}{
		"Python": {command: inPython}, "Django": {command: inDjango}, "PHP": {command: inPHP}, "Go": {command: inGo},

		"Python with TLS and a password":   {protection{tls: true, password: true}, inPython},
		"Django with a client certificate": {protection{tls: true, certificate: true}, inDjango},
		"PHP with a password":              {protection{password: true}, inPHP},
		"Go with TLS and a password":       {protection{tls: true, password: true}, inGo},
	}
	// The tags javaclient and cclient run those two.
	assert.ElementsMatch(t, append(slices.Collect(maps.Keys(runs)), "Java", "C"), slices.Collect(maps.Keys(page)), "each example is run")
	for heading, example := range runs {
		t.Run(heading, func(t *testing.T) {
			t.Parallel()
			_, env := startProtected(t, example.protection, routed.Options{})
			assertGreets(t, env, example.command(t, heading)...)
		})
	}
}

func TestDjangoMeetsTheDifferencesThatTheManualNames(t *testing.T) {
	t.Parallel()
	_, env := startProtected(t, protection{}, routed.Options{})
	settings, code := examples(t)["Django"][0], examples(t)["Django"][1]
	for refusal, command := range map[string][]string{
		"invalid prefix name": django(t, strings.Replace(settings, `"shop"`, `""`, 1), code),
		"out of memory":       django(t, settings, strings.Replace(code, "timeout=60", "timeout=0", 1)),
	} {
		_, complaints, err := run(t, env, command...)
		assert.Error(t, err)
		assert.Contains(t, complaints, refusal)
	}
}
