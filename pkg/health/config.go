package health

import (
	"cmp"
	"time"
)

// The values that a zero field of [Config] stands for.
const (
	DefaultAttemptTimeout = 5 * time.Second
	DefaultMaxInterval    = time.Second
)

// Config says which GCS to ask, how, and what counts as ready. Start from
// [ConfigFromEnv] to get the TLS and token settings that Ray itself would use.
type Config struct {
	Address Address

	// AttemptTimeout bounds one attempt.
	AttemptTimeout time.Duration
	// MaxInterval is the pause that a long wait backs off to. It is never
	// less than a second.
	MaxInterval time.Duration

	// TLSServerName is the name that the GCS's certificate must have, if not
	// the host. TLSSkipVerify accepts any certificate. Neither turns TLS on.
	TLSServerName string
	TLSSkipVerify bool

	// RayVersion, if set, must equal the cluster's.
	RayVersion string
	// Component, if set, must have sent the GCS a recent heartbeat.
	Component string
	// MinNodes is the least number of live nodes, the head included.
	MinNodes int
	// MinResources holds the least total of each resource over the live nodes.
	MinResources map[string]float64

	tls   *tlsFiles
	token *tokenSource
	inPod bool
}

func (c Config) withDefaults() Config {
	c.AttemptTimeout = cmp.Or(max(c.AttemptTimeout, 0), DefaultAttemptTimeout)
	c.MaxInterval = max(c.MaxInterval, DefaultMaxInterval)
	return c
}

func (c Config) wantsSize() bool {
	return c.MinNodes > 0 || len(c.MinResources) > 0
}
