// Package health finds out whether a Ray cluster's GCS is ready, and why not.
//
// [Check] tries once, [Wait] tries until the GCS is ready, and [Watch] never
// stops. All three are safe for concurrent use, and none prints anything.
//
// Ray accepts certificates with a negative serial number. To do the same, a
// program needs the line "godebug x509negativeserial=1" in its go.mod.
package health
