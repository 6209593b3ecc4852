package health

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const projectedTokenPath = "/var/run/secrets/ray.io/serviceaccount/token" //nolint:gosec // A path, not a secret.

var errTokenCharacters = errors.New("a token must be printable ASCII, with no byte order mark")

type token struct {
	// secret is a function so that printing a Config cannot reveal it.
	secret func() string
	origin string
}

// tokenSource holds the places where Ray looks for its token, in Ray's order.
type tokenSource struct {
	fixed     *token
	named     envFile
	fallbacks []envFile
}

func tokenFromEnv() (*tokenSource, error) {
	if !strings.EqualFold(env("RAY_AUTH_MODE"), "token") {
		return nil, nil
	}
	if value := os.Getenv("RAY_AUTH_TOKEN"); strings.TrimSpace(value) != "" {
		fixed, err := parseToken(value, "RAY_AUTH_TOKEN")
		if err != nil {
			return nil, fmt.Errorf("RAY_AUTH_TOKEN: %w", err)
		}
		return &tokenSource{fixed: fixed}, nil
	}
	named, err := fileFromEnv("RAY_AUTH_TOKEN_PATH")
	source := &tokenSource{named: named}
	if envIsOn("RAY_ENABLE_K8S_TOKEN_AUTH") {
		source.fallbacks = append(source.fallbacks, envFile{"RAY_ENABLE_K8S_TOKEN_AUTH", projectedTokenPath})
	}
	if home, err := os.UserHomeDir(); err == nil {
		source.fallbacks = append(source.fallbacks, envFile{"Ray's default", filepath.Join(home, ".ray", "auth_token")})
	}
	return source, err
}

func (s *tokenSource) load() (*token, *Failure) {
	if s.fixed != nil {
		return s.fixed, nil
	}
	if s.named.path != "" {
		return readToken(s.named)
	}
	tried := []string{"RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"}
	for _, file := range s.fallbacks {
		if _, err := os.Stat(file.path); !errors.Is(err, fs.ErrNotExist) {
			return readToken(file)
		}
		tried = append(tried, file.path)
	}
	return nil, failf(TokenMissing, fmt.Errorf("looked in %s", strings.Join(tried, ", ")), "RAY_AUTH_MODE is token, but there is no token here")
}

func readToken(file envFile) (*token, *Failure) {
	content, failure := file.read()
	if failure != nil {
		return nil, failure
	}
	parsed, err := parseToken(string(content), file.path)
	if err != nil {
		return nil, file.unusable(err, "does not hold a token")
	}
	return parsed, nil
}

// parseToken takes the first line that is not blank, as Ray does.
func parseToken(content, origin string) (*token, error) {
	secret, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	secret = strings.TrimSpace(secret)
	if strings.ContainsFunc(secret, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, errTokenCharacters
	}
	return &token{secret: func() string { return secret }, origin: origin}, nil
}

// redact hides the token in text from a server, which may have echoed it.
func (t *token) redact(s string) string {
	if t == nil {
		return s
	}
	return strings.ReplaceAll(s, t.secret(), "[token]")
}
