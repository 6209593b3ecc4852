package health

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// ErrNoAddress means that no address was given and Ray's variables hold none.
var ErrNoAddress = errors.New("no GCS address")

// ConfigFromEnv returns the settings for the GCS at address, with TLS and token
// authentication as Ray's environment variables ask for them.
//
// An empty address is taken from RAY_ADDRESS, else from FQ_RAY_IP and RAY_PORT.
// So is "auto", which falls back on the cluster recorded on this machine.
// No file is read yet: the attempts do that.
func ConfigFromEnv(address string) (Config, error) {
	config := Config{inPod: env("KUBERNETES_SERVICE_HOST") != ""}
	var err error
	if config.Address, err = findAddress(address); err != nil {
		return Config{}, err
	}
	if config.tls, err = tlsFromEnv(); err != nil {
		return Config{}, err
	}
	if config.token, err = tokenFromEnv(); err != nil {
		return Config{}, err
	}
	return config, nil
}

func findAddress(given string) (Address, error) {
	if given != "" {
		if address, err := ParseAddress(given); err != nil || address.Host != "" {
			return address, err
		}
	}
	auto := given != ""
	if value := env("RAY_ADDRESS"); value != "" {
		address, err := ParseAddress(value)
		if errors.Is(err, errNotGCS) {
			// People point RAY_ADDRESS at the client server for their own jobs.
			if head, err := kubeRayAddress(); err == nil {
				return head, nil
			}
		}
		if err != nil {
			return Address{}, fmt.Errorf("RAY_ADDRESS: %w", err)
		}
		if address.Host != "" {
			address.Source = "RAY_ADDRESS"
			return address, nil
		}
		auto = true
	}
	address, err := kubeRayAddress()
	if auto && errors.Is(err, ErrNoAddress) {
		return Address{}, nil
	}
	return address, err
}

func kubeRayAddress() (Address, error) {
	host := env("FQ_RAY_IP")
	if host == "" {
		return Address{}, ErrNoAddress
	}
	if isIP(host) {
		host = "[" + host + "]"
	}
	address, err := ParseAddress(host)
	if err != nil {
		return Address{}, fmt.Errorf("FQ_RAY_IP: %w", err)
	}
	address.Source = "FQ_RAY_IP"
	// Kubernetes sets RAY_PORT=tcp://... where a Service is named "ray".
	if port := env("RAY_PORT"); address.portAssumed && port != "" && !strings.Contains(port, "://") {
		if address.Port, err = parsePort(port); err != nil {
			return Address{}, fmt.Errorf(`RAY_PORT "%s" %w`, text.Line(port, 100), err)
		}
		address.Source, address.portAssumed = "FQ_RAY_IP and RAY_PORT", false
	}
	return address, nil
}

// recordedAddress reads the address that "ray start" left on this machine.
func recordedAddress() (Address, *Failure) {
	path := filepath.Join(cmp.Or(env("RAY_TMPDIR"), env("TMPDIR"), "/tmp"), "ray", "ray_current_cluster")
	content, err := readSmallFile(path)
	if err != nil {
		return Address{}, failf(NoClusterRecorded, err, "no Ray cluster is recorded on this machine: %s %s", path, fileProblem(path, err))
	}
	address, err := ParseAddress(string(content))
	if err != nil || address.Host == "" {
		return Address{}, failf(NoClusterRecorded, cmp.Or(err, ErrNoAddress), "no Ray cluster is recorded on this machine: %s holds no address", path)
	}
	address.Source = path
	return address, nil
}

// env reads a variable; a blank one counts as unset.
func env(name string) string {
	return text.Bare(os.Getenv(name))
}

func envIsOn(name string) bool {
	value := env(name)
	return value == "1" || strings.EqualFold(value, "true")
}
