package health

import (
	"fmt"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// Result is the outcome of one attempt. All text in it that a server chose is
// short, printable and on one line.
type Result struct {
	// Address is the one that was tried.
	Address Address
	// Failure is nil if the GCS is ready and every condition holds.
	Failure *Failure
	// GCSReady is true if at most the cluster's size is left to wait for.
	GCSReady bool
	// RayVersion is the cluster's, if the GCS answered.
	RayVersion string
	// Cluster is nil unless the Config asks for a size and the GCS listed its nodes.
	Cluster *Cluster

	// Steps is the way that the attempt took. If it failed, the last step did.
	Steps    []Step
	Duration time.Duration
	// Pause is how long Wait or Watch rests before the next attempt.
	Pause time.Duration

	dials      int
	connected  bool
	replyBytes int
}

// Step is one stage of an attempt.
type Step struct {
	// Name is address, credentials, dns, tcp, tls, grpc, authentication, gcs,
	// component or cluster.
	Name string
	// Detail says what the step found. It is empty for a step that failed.
	Detail   string
	Duration time.Duration
}

// Failure says why an attempt failed. Its wording may change between releases.
type Failure struct {
	Cause Cause
	// Statement says what is wrong, and Hint what to do next.
	Statement string
	Hint      string
	// Detail is the underlying error.
	Detail string
}

func (f *Failure) Error() string {
	return f.Statement + " (" + f.Detail + ")"
}

const (
	maxStatement = 600
	maxDetail    = 300
	// maxServerText bounds a server's words inside one of our statements.
	maxServerText = 80
)

func failf(cause Cause, err error, format string, args ...any) *Failure {
	return &Failure{Cause: cause, Statement: fmt.Sprintf(format, args...), Detail: err.Error()}
}

// finish makes a failure fit to show. It returns a copy, since the resolver
// hands out the same failure more than once.
func (f Failure) finish(address Address, inPod bool) *Failure {
	f.Statement = text.Line(f.Statement, maxStatement)
	f.Detail = text.Line(f.Detail, maxDetail)
	if f.Hint == "" {
		f.Hint = f.Cause.hint(address, inPod)
	}
	return &f
}

// trail records the steps of an attempt, each lasting from the end of the last.
type trail struct {
	Result
	mark time.Time
}

func (t *trail) pass(name, detail string) {
	t.passAt(time.Now(), name, detail)
}

func (t *trail) passAt(end time.Time, name, detail string) {
	t.Steps = append(t.Steps, Step{Name: name, Detail: text.Line(detail, maxDetail), Duration: end.Sub(t.mark)})
	t.mark = end
}

func (t *trail) fail(name string, failure *Failure) {
	t.pass(name, "")
	t.Failure = failure
}
